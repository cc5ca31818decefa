# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Live progress from a module in a Python of its own, which appends each line to a file that we follow."""

from __future__ import annotations

import shlex
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._core.dicts import Json
from ..module_utils._core.runner import Listener, Stream
from ..module_utils._core.standalone import HEARTBEAT_VARIABLE, PROGRESS_VARIABLE

POLL_SECONDS = 1
_IN_RESULT: tuple[Stream, ...] = ("progress", "trace")


@contextmanager
def with_environment(task: Any, variables: dict[str, str]) -> Iterator[None]:
    own = task.environment
    task.environment = [*(own if isinstance(own, list) else [own or {}]), variables]
    try:
        yield
    finally:
        task.environment = own


@contextmanager
def following(action: Any, listener: Listener) -> Iterator[Callable[[Json], None]]:
    """Pass on each line as it is written. The function yielded passes on those of a result that were not seen."""
    seen: Counter[str] = Counter()

    def catch_up(result: Json) -> None:
        for stream in _IN_RESULT:
            for line in result.get(stream, [])[seen[stream] :]:
                listener(stream, line)

    task, connection = action._task, action._connection
    if task.become or task.async_val or connection.transport not in ("local", "ssh"):
        yield catch_up
        return

    folder = action._make_tmp_path()
    path, heartbeat = f"{folder}/progress", f"{folder}/heartbeat"
    # The module stops writing when this stops, as after Ctrl-C.
    beat = f"touch {shlex.quote(heartbeat)}"
    beating = not task.check_mode and connection.exec_command(beat, sudoable=False)[0] == 0
    ended = threading.Event()

    def follow() -> None:
        while not ended.wait(POLL_SECONDS):
            with suppress(AnsibleError):
                command = f"{beat}; tail -n +{seen.total() + 1} {shlex.quote(path)}"
                output = connection.exec_command(command, sudoable=False)[1]
                for entry in output.split(b"\n")[:-1]:
                    stream, _, line = entry.decode().partition(" ")
                    listener(stream, line)
                    seen[stream] += 1

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        with with_environment(task, {PROGRESS_VARIABLE: path} | ({HEARTBEAT_VARIABLE: heartbeat} if beating else {})):
            yield catch_up
    finally:
        ended.set()
        thread.join()
