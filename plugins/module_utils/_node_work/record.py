# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a cluster remembers of the work on its nodes, so that another run can go on with it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from .._clients.kube import Kube
from .._clients.kube_record import Record
from .._core.dicts import Json, dig
from .._core.shapes import Each, Maybe

Stage = Literal["cordoned", "drained", "returning", "removing"]
_SHAPE = {
    # The nodes that are out of service, each with what was unhealthy before.
    "out": Maybe(Each({"stage": str, "ailing": Each(int)})),
    "maintenance": Maybe({"reason": str, "nodes": [str], "done": [str]}),
    # The last nodes that their pools have replaced. A second run must not take those names for typing errors.
    "replaced": Maybe([str]),
}
_REPLACED_KEPT = 100


class NodeRecord(Record):
    def __init__(self, kube: Kube, nodes: dict[str, Json]) -> None:
        super().__init__(kube, "nodes", _SHAPE)
        # The entry of a node that somebody has uncordoned by hand is outdated.
        self._outdated = {
            name
            for name, entry in self.content.get("out", {}).items()
            if entry["stage"] in ("cordoned", "drained") and not dig(nodes.get(name), "spec", "unschedulable")
        }

    @property
    def out(self) -> dict[str, Json]:
        return self._current(self.content)

    def stage(self, name: str) -> Stage | None:
        return dig(self.out, name, "stage")  # type: ignore[no-any-return]

    def unhealthy_before(self, names: Iterable[str]) -> Counter[str]:
        known = Counter[str]()
        for name in names:
            known |= Counter(dig(self.out, name, "ailing") or {})
        return known

    def note(self, names: list[str], stage: Stage, ailing: dict[str, int] | None = None) -> None:
        """A node that is out already keeps what was unhealthy at first."""

        def noted(record: Json) -> Json:
            out = self._current(record)
            for name in names:
                out[name] = out.get(name, {"ailing": ailing or {}}) | {"stage": stage}
            return {"out": out}

        self.edit(noted)
        self._outdated = set()

    def end(self, names: list[str]) -> None:
        self.edit(
            lambda record: {"out": {key: each for key, each in self._current(record).items() if key not in names}}
        )

    def note_replaced(self, name: str) -> None:
        self.edit(
            lambda record: {"replaced": list(dict.fromkeys([*record.get("replaced", []), name]))[-_REPLACED_KEPT:]}
        )

    def done_of(self, maintenance: Json) -> list[str]:
        """The nodes that an unfinished maintenance with this reason and these nodes has been through."""
        stored = self.content.get("maintenance") or {}
        is_same = stored.get("reason") == maintenance["reason"] and stored["nodes"] == sorted(maintenance["nodes"])
        return list(stored["done"]) if is_same else []

    def note_maintained(self, maintenance: Json, names: list[str]) -> None:
        every, done = sorted(maintenance["nodes"]), sorted({*self.done_of(maintenance), *names})
        progress = {"reason": maintenance["reason"], "nodes": every, "done": done}
        self.edit(lambda _: {"maintenance": progress if set(every) - set(done) else None})

    def _current(self, record: Json) -> dict[str, Json]:
        return {name: entry for name, entry in record.get("out", {}).items() if name not in self._outdated}
