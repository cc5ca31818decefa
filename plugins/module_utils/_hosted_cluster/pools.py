# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The NodePools that come with a hosted cluster. Once they exist, only their replicas follow the task."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from .._clients.management import NODE_POOLS, Hosted
from .._core.checks import Check, Rule
from .._core.data import Json, dig, listing
from .._core.jobs import Job
from .._core.plan import Change
from .._providers.hypershift.wire import is_available
from .._scheduling.nodes import name_of
from .drift import current
from .render import POOL_FIELDS, Rendering

POOL_SETTINGS = Rule("pool_settings", "The pools that exist have the settings that the task gives for a new cluster's.")

_REPLICAS = "node_pool_replicas"


class Pools:
    """`missing` is what is to be created. A cluster whose pools have other names, as after a replacement, gets none."""

    def __init__(self, hosted: Hosted, rendering: Rendering, live: Json | None, initial: Json) -> None:
        self._hosted, self._settings = hosted, rendering.settings
        inherited = {name: current(live, name) for name in ("release_image", "subnet_id")} if live else {}
        # A creation can have been interrupted between the cluster and its pools.
        new = not live or (not is_available(live) and _REPLICAS in initial)
        first = {_REPLICAS: initial[_REPLICAS]} if new and _REPLICAS in initial else {}
        wanted = {
            name_of(pool): pool for pool in replace(rendering, settings=first | inherited | self._settings).pools()
        }
        existing = {name_of(pool): pool for pool in hosted.pools()} if hosted.kube.serves(NODE_POOLS) else {}
        asked = (new or _REPLICAS in self._settings) and existing.keys() <= wanted.keys()
        self.names = set(wanted)
        self.missing = [pool for name, pool in wanted.items() if asked and name not in existing]
        self.existing = [pool for name, pool in existing.items() if name in wanted]

    def scaling(self) -> list[Job]:
        if (replicas := self._settings.get(_REPLICAS)) is None:
            return []

        def scaled(pool: Json | None) -> Json | None:
            return pool and pool | {"spec": pool["spec"] | {"replicas": replicas}}

        jobs, namespace = [], self._hosted.namespace
        for pool in self.existing:
            if not pool["spec"].get("autoScaling") and (now := pool["spec"].get("replicas")) != replicas:
                change = Change(
                    "update", "nodepool", f"{namespace}/{name_of(pool)}", {"replicas": now}, {"replicas": replicas}
                )
                jobs.append(
                    Job(
                        change, partial(self._hosted.kube.converge, NODE_POOLS.within(namespace), name_of(pool), scaled)
                    )
                )
        return jobs

    def checks(self) -> list[Check]:
        stated = {
            name: str(value).lower()
            for name, value in self._settings.items()
            if name in POOL_FIELDS.keys() - {_REPLICAS}
        }
        checks = []
        for pool in self.existing:
            if odd := [
                name for name, value in stated.items() if value != str(dig(pool, *POOL_FIELDS[name].split("."))).lower()
            ]:
                remedy = "Change that in the NodePool, which replaces its nodes."
                checks.append(POOL_SETTINGS.warned(f"NodePool {name_of(pool)} keeps its {listing(odd)}.", remedy))
        return checks
