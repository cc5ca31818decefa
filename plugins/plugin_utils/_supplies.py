# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What earlier steps have supplied or will supply. It reaches a role's later steps from the record."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from ..module_utils._core.checks import Check, Rule
from ..module_utils._core.dicts import Json
from ..module_utils._core.plan import Change, Kind
from ._record import HostRecord
from ._step import OWN_CHANGE, POOL_LISTS, Step

CLUSTER_EXISTS = Rule("cluster_exists", "The cluster that a step works in exists, so that the step can be planned.")

# These can plan for a cluster that is not there, if its step says what it will be.
_PLAN_FROM_NOTHING = (*POOL_LISTS, "sandboxed_containers")
_WORK_INSIDE_A_CLUSTER = (*_PLAN_FROM_NOTHING, "infra_placement", "cluster_upgrade")


@dataclass(frozen=True)
class Supplies:
    changes: list[Change]
    # As they will be.
    nodepools: list[Json]
    cluster: Json | None
    # The management cluster's.
    location: str
    nat_subnet_id: str

    @classmethod
    def before(cls, step: Step, record: HostRecord) -> Supplies:
        plan = record.plan_before(step)
        subnets = [each.facts for each in record.steps if each.module == "private_link" and each.outcome == "ok"]
        subnet = subnets[-1] if subnets else {}
        return cls(
            changes=[change for each in plan if each.module != OWN_CHANGE for change in each.changes],
            nodepools=_nodepools(plan),
            cluster=next(filter(None, (each.facts.get("planned_cluster") for each in plan)), None),
            location=subnet.get("location") or "",
            nat_subnet_id=subnet.get("nat_subnet_id") or "",
        )

    def complete(self, spec: Json, arguments: Json) -> Json:
        """The arguments, with what is supplied for those of a module's options that they leave open."""
        supplied: Json = {}
        if "planned_changes" in spec:
            supplied["planned_changes"] = [asdict(change) for change in self.changes]
        if "planned_nodepools" in spec:
            supplied["planned_nodepools"] = self.nodepools
        if "planned_cluster" in spec and self.cluster:
            supplied["planned_cluster"] = self.cluster | {"forecast": self.nodepools}
        completed = supplied | arguments
        if arguments.get("nat_subnet_id") == "":
            completed["nat_subnet_id"] = self.nat_subnet_id
        if arguments.get("location") == "":
            completed["location"] = self.location
        if "initial" in arguments:
            completed["initial"] = {"endpoint_access_private_nat_subnet_id": self.nat_subnet_id, **arguments["initial"]}
        return completed

    def missing_cluster(self, step: Step) -> Check | None:
        """What is inside a cluster cannot be read or planned before the cluster exists."""
        if not step.is_look and step.module not in _WORK_INSIDE_A_CLUSTER:
            return None
        if self.cluster and step.module in _PLAN_FROM_NOTHING:
            return None
        clusters = self._of(Kind.HOSTED_CLUSTER) + self._of(Kind.ARO_CLUSTER)
        if self.cluster or any(change.action == "create" for change in clusters):
            return CLUSTER_EXISTS.deferred(f"'{step.title}' waits for the cluster, which an earlier step creates.")
        return None

    def awaited_by(self, step: Step, arguments: Json) -> bool:
        """Whether a look verifies changes that are only planned, and so would judge the state before them."""
        if not step.is_look or "fail_on" not in arguments:
            return False
        if step.module == "nodepool_info":
            return bool(self._of(Kind.NODEPOOL))
        return any(change.name == arguments.get("kubeconfig") for change in self._of(Kind.KUBECONFIG))

    def _of(self, kind: Kind) -> list[Change]:
        return [change for change in self.changes if change.kind == kind]


def _nodepools(plan: list[Step]) -> list[Json]:
    """Each step forecasts from the cluster as it is, so a later step's forecast counts only where it changes a pool."""
    pools: dict[str, Json] = {}
    for step in plan:
        changed = {change.name for change in step.changes if change.kind == Kind.NODEPOOL}
        forecast = step.facts.get("nodepools", []) if step.module in POOL_LISTS else []
        for pool in forecast:
            if pool["name"] in changed or pool["name"] not in pools:
                pools[pool["name"]] = pool
    return list(pools.values())
