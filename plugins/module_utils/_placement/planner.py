# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""From a live object to the object that is wanted. Nothing here reads or writes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from .._core.dicts import Json, dig, put
from .._core.plan import Change, Kind
from .desired import DesiredPlacement
from .fields import Placement, PlacementField
from .record import ANNOTATION, Edit, PlacementRecord
from .targets import CONFIG_KEY, Target


@dataclass(frozen=True)
class PlacementEdit:
    """`displaced` is somebody's selector that had to give way."""

    slot: PlacementField
    before: Placement
    after: Placement
    displaced: Json = field(default_factory=dict)

    @property
    def moves(self) -> bool:
        return self.before != self.after


@dataclass(frozen=True)
class Outcome:
    """`made` records this step alone."""

    target: Target
    live: Json | None
    wanted: Json | None
    shifts: list[PlacementEdit]
    made: PlacementRecord = field(default_factory=PlacementRecord)

    @property
    def writes(self) -> bool:
        return self.live != self.wanted

    def changes(self, action: str) -> list[Change]:
        """They show placement alone: the objects also hold secrets."""
        moved = [
            Change(action, Kind.PLACEMENT, shift.slot.name, *_differences(shift.before.shown(), shift.after.shown()))
            for shift in self.shifts
            if shift.moves
        ]
        if self.writes and not moved:
            return [Change("delete", "placement_record", self.target.label, {"annotation": ANNOTATION}, None)]
        return moved


def _differences(before: Json, after: Json) -> tuple[Json, Json]:
    keys = [key for key in after if before[key] != after[key]]
    return {key: before[key] for key in keys}, {key: after[key] for key in keys}


def move(target: Target, live: Json | None, desired: DesiredPlacement, replicas: Mapping[str, int]) -> Outcome:
    """`replicas` names the slots to move, each with the number of nodes that it needs."""
    settings, record = target.settings(live), PlacementRecord.of(live)
    shifts, edits = [], {}
    for slot in (slot for slot in target.slots if slot.name in replicas):
        before = slot.read(settings)
        shift = PlacementEdit(
            slot, before, *desired.placement(slot, before, record.edits.get(slot.name, Edit()), replicas[slot.name])
        )
        shifts.append(shift)
        if shift.moves:
            edits[slot.name] = Edit.between(before, shift.after, slot.blanks(settings))
            slot.write(settings, shift.after, [])
    if not edits:
        return Outcome(target, live, live, shifts)
    new_text = target.embedded and dig(live, "data", CONFIG_KEY) is None
    made = PlacementRecord(edits, "object" if live is None else "key" if new_text else None)
    wanted = target.holding(live, settings)
    put(wanted, ("metadata", "annotations", ANNOTATION), record.then(made).text())
    return Outcome(target, live, wanted, shifts, made)


def undo(target: Target, live: Json | None, made: PlacementRecord, remaining: PlacementRecord) -> Outcome:
    """Take back what `made` records, and leave `remaining` as the object's record."""
    settings = target.settings(live)
    shifts = []
    for slot in target.slots:
        before, edit = slot.read(settings), made.edits.get(slot.name, Edit())
        shifts.append(shift := PlacementEdit(slot, before, edit.undo(slot, before)))
        if shift.moves:
            slot.write(settings, shift.after, edit.blanks)
    if live is None or not made.edits:
        return Outcome(target, live, live, shifts)
    wanted = target.holding(live, settings)
    put(wanted, ("metadata", "annotations", ANNOTATION), remaining.text())
    if not remaining.edits:
        del wanted["metadata"]["annotations"][ANNOTATION]
    return Outcome(target, live, _without_ours(wanted, made.created), shifts)


def _without_ours(wanted: Json, created: str | None) -> Json | None:
    """An empty ConfigMap or key that we created goes, unless somebody has put something of theirs beside it."""
    if not created or wanted["data"][CONFIG_KEY].strip():
        return wanted
    if created == "key":
        del wanted["data"][CONFIG_KEY]
        return wanted
    theirs = [wanted["metadata"].get("annotations"), wanted["metadata"].get("labels"), wanted.get("binaryData")]
    return wanted if any(theirs) or len(wanted["data"]) > 1 else None
