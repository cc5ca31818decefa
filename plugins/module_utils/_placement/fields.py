# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A selector and tolerations, and the place in an operator's settings where they stand."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .._core.dicts import Json, dig, put
from .._kube_objects.taints import toleration_text
from .._kube_objects.workloads import Workload
from .go_yaml import Unreadable

Path = tuple[str, ...]
_EMPTY: tuple[Any, ...] = (None, {}, [])


@dataclass(frozen=True)
class Placement:
    selector: dict[str, str]
    tolerations: list[Json]

    @classmethod
    def of(cls, pod_spec: Json) -> Placement:
        return cls(pod_spec.get("nodeSelector") or {}, pod_spec.get("tolerations") or [])

    @property
    def pod_spec(self) -> Json:
        return {"nodeSelector": self.selector, "tolerations": self.tolerations}

    def has(self, toleration: Json) -> bool:
        return toleration_text(toleration) in map(toleration_text, self.tolerations)

    def includes(self, other: Placement) -> bool:
        return other.selector.items() <= self.selector.items() and all(map(self.has, other.tolerations))

    def row(self, slot: PlacementField, component: str) -> Json:
        return {
            "name": slot.name,
            "component": component,
            "node_selector": self.selector,
            "tolerations": self.tolerations,
        }

    def shown(self) -> Json:
        return {"node_selector": self.selector, "tolerations": list(map(toleration_text, self.tolerations))}


@dataclass(frozen=True)
class PlacementField:
    """`defaults` are tolerations that the operator applies only while the list is empty."""

    name: str
    selector: Path
    tolerations: Path
    workloads: tuple[Workload, ...]
    defaults: tuple[Json, ...] = ()

    def validate(self, settings: Json) -> None:
        if not isinstance(dig(settings, *self.tolerations[:-1]), dict | None):
            raise Unreadable(f"{'.'.join(self.tolerations[:-1])} is not a mapping")
        found = self.read(settings)
        if not isinstance(found.selector, dict) or not all(isinstance(each, str) for each in found.selector.values()):
            raise Unreadable(f"{'.'.join(self.selector)} is not a mapping of text (a value may lack its quotes)")
        if not isinstance(found.tolerations, list) or not all(map(_is_toleration, found.tolerations)):
            raise Unreadable(f"{'.'.join(self.tolerations)} is not a list of tolerations (a value may lack its quotes)")

    def read(self, settings: Json) -> Placement:
        selector = (dig(settings, *self.selector) if self.selector else None) or {}
        if isinstance(selector, dict):
            selector = {key: "" if value is None else value for key, value in selector.items()}
        return Placement(selector, dig(settings, *self.tolerations) or [])

    def blanks(self, settings: Json) -> list[list[Any]]:
        """The fields on the way that are there but empty, each as a path and its value."""
        paths = {path[:length] for path in (self.selector, self.tolerations) for length in range(1, len(path) + 1)}
        there = [path for path in sorted(paths) if path[-1] in (dig(settings, *path[:-1]) or {})]
        values = [(path, dig(settings, *path)) for path in there]
        return [[list(path), value if value is None else type(value)()] for path, value in values if value in _EMPTY]

    def write(self, settings: Json, placement: Placement, blanks: list[list[Any]]) -> None:
        """A field that becomes empty is removed with its empty parents, unless it is one of `blanks`."""
        current = self.read(settings)
        fields = [(self.selector, placement.selector)] if placement.selector != current.selector else []
        changed = [(self.tolerations, placement.tolerations)] if placement.tolerations != current.tolerations else []
        for path, value in (*fields, *changed):
            put(settings, path, value)
            for length in range(len(path), 0, -1):
                if dig(settings, *path[:length]) in _EMPTY:
                    del dig(settings, *path[: length - 1])[path[length - 1]]
        for path, blank in blanks:
            if dig(settings, *path) is None:
                put(settings, path, blank)


def _is_toleration(value: Any) -> bool:
    texts = ("key", "operator", "value", "effect")
    return isinstance(value, dict) and all(isinstance(value.get(field), str | None) for field in texts)
