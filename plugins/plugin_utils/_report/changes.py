# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Changes as a reader wants them: counted, with only what differs, and with the destructive ones marked."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ...module_utils._core.dicts import Json, dig
from ...module_utils._core.effects import EFFECTS, effect_of
from ...module_utils._core.plan import Change, Effect, Kind
from ...module_utils._core.text import listing, show

# A cluster has dozens of each, and no reader tells them apart.
COUNTED_KINDS = {
    "role assignment": "role assignments",
    "federated credential": "federated credentials",
    "identity": "identities",
}
DELETING = ("delete", "purge", "revoke")
_WARNINGS = {
    Effect.NODES_GO: "takes nodes out of service",
    Effect.DISK_WRITTEN: "erases disks",
    Effect.CONTAINER_DELETED: "deletes all that it holds",
}
_MOST_DETAILS = 6


@dataclass(frozen=True)
class Row:
    """`sign` is + for what is created, ~ for what is changed and - for what is destroyed."""

    sign: str
    text: str
    details: str = ""
    warning: str = ""
    number: int = 1

    def line(self) -> str:
        details = f": {self.details}" if self.details else ""
        return f"{self.sign} {self.text}{details}" + (f"  [{self.warning.upper()}]" if self.warning else "")


def rows(changes: Iterable[Change]) -> list[Row]:
    """Changes that differ only in their names share a row."""
    every = list({change.sentence(): change for change in changes}.values())
    alike: dict[tuple[str, str, str, str], list[Change]] = {}
    # A replacement only notes which pool has replaced which.
    for change in (each for each in every if each.kind != "replacement"):
        details = [] if change.kind in COUNTED_KINDS else _details(change, _predecessor(change, every))
        key = change.action, change.kind, listing(details, _MOST_DETAILS) if details else "", _warning(change)
        alike.setdefault(key, []).append(change)
    found = []
    for (action, kind, shown, warning), group in alike.items():
        subject = f"{kind} {', '.join(each.name for each in group)}"
        if kind in COUNTED_KINDS and len(group) > 1:
            subject = f"{len(group)} {COUNTED_KINDS[kind]}"
        found.append(Row(_sign(group[0]), f"{action} {subject}", shown, warning, len(group)))
    return found


def tally(shown: list[Row], *, planned: bool) -> str:
    words = ("to create", "to change", "to destroy") if planned else ("created", "changed", "destroyed")
    numbers = [sum(row.number for row in shown if row.sign == sign) for sign in "+~-"]
    return ", ".join(f"{number} {word}" for number, word in zip(numbers, words, strict=True))


def _sign(change: Change) -> str:
    if change.action in DELETING:
        return "-"
    return "+" if change.action == "create" else "~"


def _warning(change: Change) -> str:
    effect = effect_of(change) if (change.action, change.kind) in EFFECTS else Effect.WRITE
    return _WARNINGS.get(effect, "cannot be undone" if change.action in DELETING else "")


def _predecessor(change: Change, changes: list[Change]) -> Json | None:
    """The settings of the pool that a new pool replaces."""
    if (change.action, change.kind) != ("create", Kind.NODEPOOL):
        return None
    old = next(
        (dig(each.after, "replaces") for each in changes if (each.kind, each.name) == ("replacement", change.name)),
        None,
    )
    return next((each.before for each in changes if (each.action, each.name) == ("delete", old)), None)


def _details(change: Change, predecessor: Json | None) -> list[str]:
    if change.after is None:
        holds = dig(change.before, "holds")
        return [f"holds {listing(map(str, holds))}"] if isinstance(holds, list) and holds else []
    before = change.before or predecessor
    if before is None:
        return [f"{key} {show(value)}" for key, value in change.after.items() if value not in (None, "", [], {})]
    differing = {key: value for key, value in change.after.items() if before.get(key) != value}
    return [f"{key} {show(before.get(key))} -> {show(value)}" for key, value in differing.items()]
