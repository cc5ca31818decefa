# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The NodePools that come with a hosted cluster. Once they exist, only their replicas follow the task."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..._clients.azure import Azure
from ..._clients.azure_compute import ComputeApi
from ..._clients.management import NODE_POOLS, Hosted
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._core.jobs import Job
from ..._core.plan import Change, Kind
from ..._core.run import Run
from ..._core.text import listing
from ..._kube_objects.nodes import name_of
from ..._providers import azure_capacity
from ..._providers.hypershift import capacity
from ..._providers.hypershift.pools import read_pool
from ..._providers.hypershift.releases import Releases
from ..._providers.hypershift.wire import AzureCluster, is_available
from ..._providers.model import PoolAction
from ..._providers.rules import POD_CHECKS
from .drift import current
from .render import POOL_FIELDS, Rendering

POOL_SETTINGS = Rule("pool_settings", "The pools that exist have the settings that the task gives for a new cluster's.")

_REPLICAS = "node_pool_replicas"


def shrinking_checks(changes: list[Change]) -> list[Check]:
    """The module `hosted_cluster` has no access to the inside of the cluster."""
    names = listing(change.name for change in changes)
    return [
        POD_CHECKS.unknown(
            f"This task cannot see what runs on the nodes of {names}, of which some would go.",
            "Lower the count with the module nodepool (in roles: openshift_nodepools), which looks at the pods. "
            f"Or put {POD_CHECKS.id} in skip_checks.",
        )
    ]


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
        self.all = hosted.pools() if hosted.kube.serves(NODE_POOLS) else []
        self._releases = Releases(live or {})
        existing = {name_of(pool): pool for pool in self.all}
        asked = (new or _REPLICAS in self._settings) and existing.keys() <= wanted.keys()
        self.names = set(wanted)
        self.missing = [pool for name, pool in wanted.items() if asked and name not in existing]
        self.existing = [pool for name, pool in existing.items() if name in wanted]

    def scaling(self) -> list[Job]:
        replicas = self._settings.get(_REPLICAS)

        def scaled(pool: Json | None) -> Json | None:
            return pool and pool | {"spec": pool["spec"] | {"replicas": replicas}}

        jobs, namespace = [], self._hosted.namespace
        for pool in self._to_scale():
            before = {"replicas": pool["spec"].get("replicas")}
            change = Change("update", Kind.NODEPOOL, f"{namespace}/{name_of(pool)}", before, {"replicas": replicas})
            send = partial(self._hosted.kube.converge, NODE_POOLS.within(namespace), name_of(pool), scaled)
            jobs.append(Job(change, send))
        return jobs

    def capacity_checks(self, run: Run, cluster: AzureCluster) -> list[Check]:
        """Those of the module `nodepool`, for the nodes that this task adds."""
        made = [read_pool(each, self._releases) for each in self.missing]
        scaled = [read_pool(each, self._releases) for each in self._to_scale()]
        steps = [PoolAction("create", pool.name, None, pool.settings) for pool in made]
        steps += [PoolAction("update", pool.name, pool, {"replicas": self._settings[_REPLICAS]}) for pool in scaled]
        if not (growing := [step for step in steps if azure_capacity.adds(step, {})]):
            return []
        return list(capacity.checks(ComputeApi(Azure(run), cluster.group.subscription), cluster.location, growing, {}))

    def _to_scale(self) -> list[Json]:
        if (replicas := self._settings.get(_REPLICAS)) is None:
            return []
        fixed = [pool for pool in self.existing if not pool["spec"].get("autoScaling")]
        return [pool for pool in fixed if pool["spec"].get("replicas") != replicas]

    def checks(self) -> list[Check]:
        stated = [name for name in self._settings if name in POOL_FIELDS and name != _REPLICAS]
        checks = []
        for pool in self.existing:
            if odd := [name for name in stated if not self._has(pool, name)]:
                remedy = "Change that in the NodePool, which replaces its nodes."
                checks.append(POOL_SETTINGS.warned(f"NodePool {name_of(pool)} keeps its {listing(odd)}.", remedy))
        return checks

    def _has(self, pool: Json, name: str) -> bool:
        wanted, found = str(self._settings[name]), str(dig(pool, *POOL_FIELDS[name].split(".")))
        if name == "release_image" and (version := self._releases.version_of(wanted)):
            return version == self._releases.version(pool)
        return wanted.lower() == found.lower()
