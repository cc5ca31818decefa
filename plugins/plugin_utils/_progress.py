# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Live progress. Ansible shows a module's output only when it ends, so the module also appends it to a file."""

from __future__ import annotations

import shlex
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._core.runner import PROGRESS_VARIABLE

POLL_SECONDS = 1


def add_to_environment(task: Any, name: str, value: str) -> None:
    own = task.environment or []
    task.environment = [*(own if isinstance(own, list) else [own]), {name: value}]


@contextmanager
def following(action: Any, say: Callable[[str], None]) -> Iterator[Callable[[list[str]], None]]:
    """Say each line as it is written. The function yielded says those of a result's lines that were not seen."""
    seen = 0

    def catch_up(lines: list[str]) -> None:
        for line in lines[seen:]:
            say(line)

    task, connection = action._task, action._connection
    if task.become or connection.transport not in ("local", "ssh"):
        yield catch_up
        return

    path = f"{action._make_tmp_path()}/progress"
    ended = threading.Event()

    def follow() -> None:
        nonlocal seen
        while not ended.wait(POLL_SECONDS):
            with suppress(AnsibleError):
                output = connection.exec_command(f"tail -n +{seen + 1} {shlex.quote(path)}", sudoable=False)[1]
                for line in output.split(b"\n")[:-1]:
                    say(line.decode())
                    seen += 1

    environment = task.environment
    add_to_environment(task, PROGRESS_VARIABLE, path)
    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield catch_up
    finally:
        ended.set()
        thread.join()
        task.environment = environment
