# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a move changed. It is kept on the changed object itself, so one write stores both."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from .._core.dicts import Json, dig, present
from .._core.errors import RunbookError
from .._kube_objects.taints import toleration_text
from .fields import Placement, PlacementField

ANNOTATION = "runbook.openshift/placement"
VERSION = 1


class DamagedRecord(RunbookError):
    pass


@dataclass(frozen=True)
class Edit:
    """`selector` has each key's value before and after, null for none. `tolerations` were added."""

    selector: dict[str, list[str | None]] = field(default_factory=dict)
    tolerations: list[Json] = field(default_factory=list)
    blanks: list[list[Any]] = field(default_factory=list)

    @classmethod
    def between(cls, before: Placement, after: Placement, blanks: list[list[Any]]) -> Edit:
        keys = sorted({key for key, _ in before.selector.items() ^ after.selector.items()})
        selector = {key: [before.selector.get(key), after.selector.get(key)] for key in keys}
        return cls(selector, [each for each in after.tolerations if not before.has(each)], blanks)

    def then(self, later: Edit) -> Edit:
        selector = dict(self.selector)
        for key, (before, after) in later.selector.items():
            first, last = selector.get(key, [before, before])
            selector[key] = [first if last == before else before, after]
        return Edit(
            {key: values for key, values in selector.items() if values[0] != values[1]},
            self.tolerations + [each for each in later.tolerations if each not in self.tolerations],
            self.blanks + [each for each in later.blanks if each not in self.blanks],
        )

    def undo(self, slot: PlacementField, now: Placement) -> Placement:
        """A value that someone has changed since stays theirs."""
        restored = {key: before for key, (before, after) in self.selector.items() if now.selector.get(key) == after}
        ours = set(map(toleration_text, self.tolerations))
        if any(toleration_text(each) not in ours for each in now.tolerations):
            ours -= set(map(toleration_text, slot.defaults))
        return Placement(
            present(now.selector | restored), [each for each in now.tolerations if toleration_text(each) not in ours]
        )


@dataclass(frozen=True)
class PlacementRecord:
    """`created` is `object` or `key` when the ConfigMap, or its text, did not exist before."""

    edits: dict[str, Edit] = field(default_factory=dict)
    created: str | None = None

    @classmethod
    def of(cls, live: Json | None) -> PlacementRecord:
        if not (text := dig(live, "metadata", "annotations", ANNOTATION)):
            return cls()
        try:
            stored = json.loads(text)
            if stored["version"] != VERSION:
                raise DamagedRecord(f"its annotation {ANNOTATION} is of a later format", "Upgrade this collection.")
            return cls({name: Edit().then(Edit(**edit)) for name, edit in stored["edits"].items()}, stored["created"])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise DamagedRecord(
                f"its annotation {ANNOTATION} is damaged",
                "Restore it from a backup, or remove it to accept the present placement as the original.",
            ) from None

    def then(self, later: PlacementRecord) -> PlacementRecord:
        edits = {name: self.edits.get(name, Edit()).then(edit) for name, edit in later.edits.items()}
        return PlacementRecord(self.edits | edits, self.created or later.created)

    def text(self) -> str:
        return json.dumps({"version": VERSION, **asdict(self)}, separators=(",", ":"))
