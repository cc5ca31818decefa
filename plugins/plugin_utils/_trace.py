# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Where the trace of requests goes on the control node: to the screen with -vvv, and to the file RUNBOOK_TRACE."""

from __future__ import annotations

import os
from datetime import UTC, datetime

from ansible.utils.display import Display

from ..module_utils._core.text import one_line
from ..module_utils._core.trace import TRACE_VARIABLE

_VERBOSITY = 3


class TraceOutput:
    def __init__(self, source: str, *, no_log: bool = False) -> None:
        self._source = one_line(source)
        self._on_screen = Display().verbosity >= _VERBOSITY and not no_log
        self._path = os.path.expanduser(os.environ.get(TRACE_VARIABLE, "").strip())

    @property
    def wanted(self) -> bool:
        return bool(self._on_screen or self._path)

    def write(self, line: str) -> None:
        if self._on_screen:
            Display().vvv(f"[{self._source}] {line}")
        if not self._path:
            return
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        try:
            with open(self._path, "a", encoding="utf-8") as file:
                file.write(f"{now} [{self._source}] {line}\n")
        except OSError as error:
            Display().warning(
                f"The trace cannot be written to {self._path} ({error.strerror}). Correct {TRACE_VARIABLE}."
            )
            self._path = ""
