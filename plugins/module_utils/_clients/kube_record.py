# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a task has to remember from one run to the next, kept in a ConfigMap of the cluster."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import cached_property

from .._core.dicts import Json, dig, present
from .._core.errors import ApiError, RunbookError
from .._core.shapes import misfit
from .kube import CONFIG_MAPS, Kube

RECORDS = CONFIG_MAPS.within("kube-system")


class Record:
    """Without access, or the right to read it, it is empty; `error` then has the refusal."""

    def __init__(self, kube: Kube | None, topic: str, shape: Json) -> None:
        self._kube, self.name, self._shape = kube, f"runbook-openshift-{topic}", shape
        self.error: ApiError | None = None

    @cached_property
    def content(self) -> Json:
        try:
            return _read(self._kube.get(RECORDS, self.name) if self._kube else None, self._shape)
        except ApiError as error:
            self.error = error
            return {}

    def edit(self, change: Callable[[Json], Json]) -> None:
        """`change` returns the entries to set. An empty one is removed."""

        def wanted(live: Json | None) -> Json | None:
            old = _read(live, self._shape)
            self.content = {key: value for key, value in (old | change(old)).items() if value}
            return (
                (live or {"metadata": {"name": self.name}}) | {"data": record_data(self.content)}
                if self.content
                else None
            )

        if self._kube and not self.error:
            self._kube.converge(RECORDS, self.name, wanted)


def record_data(content: Json) -> Json:
    return {"record": json.dumps({"version": 1, **content}, sort_keys=True)}


def record_content(config_map: Json | None, shape: Json) -> Json | None:
    """None if it is damaged. A record in a later format is refused, since its keys may mean something else."""
    try:
        content = json.loads(dig(config_map, "data", "record") or "{}")
    except (ValueError, RecursionError):
        return None
    if not isinstance(content, dict):
        return None
    if content.pop("version", 1) != 1:
        raise _not_ours(config_map)
    return None if misfit(content, shape) else present(content)


def _read(config_map: Json | None, shape: Json) -> Json:
    content = record_content(config_map, shape)
    if content is None:
        raise _not_ours(config_map)
    return content


def _not_ours(config_map: Json | None) -> RunbookError:
    name = dig(config_map, "metadata", "name")
    return RunbookError(
        f"ConfigMap kube-system/{name} was edited, or written by a later release of this collection",
        "Use that release, or delete it if no change is under way.",
    )
