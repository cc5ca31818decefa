# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a replacement or an upgrade has to remember from one run to the next. It is kept in the cluster."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import cached_property

from .._clients.kube import CONFIG_MAPS, Kube
from .._core.data import Json, dig
from .._core.errors import ApiError, RunbookError

RECORDS = CONFIG_MAPS.within("kube-system")
NAME = "runbook-openshift-nodepools"


class Record:
    """Without access, or the right to read it, it is empty; `error` then has the refusal."""

    def __init__(self, kube: Kube | None) -> None:
        self._kube = kube
        self.error: ApiError | None = None

    @cached_property
    def content(self) -> Json:
        try:
            return _read(self._kube.get(RECORDS, NAME) if self._kube else None)
        except ApiError as error:
            self.error = error
            return {}

    def edit(self, change: Callable[[Json], Json]) -> None:
        """`change` returns the entries to set. An empty one is removed."""

        def wanted(live: Json | None) -> Json | None:
            old = _read(live)
            self.content = {key: value for key, value in (old | change(old)).items() if value}
            data = {"record": json.dumps({"version": 1, **self.content}, sort_keys=True)}
            return (live or {"metadata": {"name": NAME}}) | {"data": data} if self.content else None

        if self._kube and not self.error:
            self._kube.converge(RECORDS, NAME, wanted)


def _read(config_map: Json | None) -> Json:
    try:
        content = dict(json.loads(dig(config_map, "data", "record") or "{}"))
    except (TypeError, ValueError):
        content = {"version": None}
    if content.pop("version", 1) != 1:
        raise RunbookError(
            f"ConfigMap kube-system/{NAME} was edited, or written by a later release of this collection",
            "Use that release, or delete it if no replacement or upgrade is under way.",
        )
    return content
