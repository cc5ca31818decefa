# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The lines that a task prints while it runs. Changes of which there are many alike share a line."""

from __future__ import annotations

from collections.abc import Callable

from ...module_utils._core.plan import Change
from ...module_utils._core.text import one_line
from . import changes

# One write makes several of these, and a wait follows at once.
_WRITTEN_TOGETHER = ("placement",)


class Narrator:
    def __init__(self, say: Callable[[str], None], *, verbose: bool) -> None:
        self._say, self._verbose = say, verbose
        self._until_the_end: list[Change] = []
        self._until_the_next_line: list[Change] = []
        self._next_line_is_held = False

    def change(self, change: Change) -> None:
        """The module's next line of progress is this change's sentence."""
        if self._verbose:
            return
        if change.kind in changes.COUNTED_KINDS:
            self._until_the_end.append(change)
            self._next_line_is_held = True
        elif change.kind in _WRITTEN_TOGETHER:
            self._until_the_next_line.append(change)
            self._next_line_is_held = True

    def progress(self, line: str) -> None:
        if self._next_line_is_held:
            self._next_line_is_held = False
            return
        self._release(self._until_the_next_line)
        self._say(line)

    def end(self) -> None:
        self._release(self._until_the_next_line)
        self._release(self._until_the_end)

    def _release(self, held: list[Change]) -> None:
        for row in changes.rows(held):
            self._say(one_line(f"{row.text}: {row.details}" if row.details else row.text))
        held.clear()
