# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A pool as the modules return it, and what is wrong with it if anything is."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .._core.checks import Check, Rule, Status
from .._core.dicts import Json
from .._core.errors import ApiError
from .._core.text import count, listing
from .._core.versions import Version
from .._kube_objects import kata
from .._kube_objects.nodes import is_ready, kubelet_of, name_of
from .._providers.base import Provider
from .._providers.model import Machine, Pool, PoolAction
from .._providers.settings import bounds
from .spec import SETTING_OPTIONS

POOL_HEALTH = Rule("pool_health", "The pool's last operation succeeded, and its nodes are Ready at its version.")
FAILED_POOL = Rule("failed_pool", "A failed ARO HCP pool that lacks nodes gets no update, which would lock it.")

# After these, a create that the service has not begun was refused, and an operation that lacks nodes is stuck.
QUEUE_MINUTES, USUAL_MINUTES = 5, 20

_CUSTOMER, _RED_HAT = "customer", "red_hat"
_WHOSE = {_CUSTOMER: "This is the customer's to fix.", _RED_HAT: "This is Red Hat's to fix."}
_SUPPORT = "Open a Red Hat support case, quoting the pool's id."
_EMPTY = (
    "The service ends the update of an autoscaled pool only once that has a node.",
    "Start a pod that only this pool can run, so that it scales up; or delete the pool.",
    _CUSTOMER,
)


@dataclass(frozen=True)
class Diagnosis:
    status: Status
    cause: str
    remedy: str = ""
    responsible: str | None = None

    def check(self, pool: Pool) -> Check:
        remedy = f"{_WHOSE.get(self.responsible or '', '')} {self.remedy}".strip()
        conditions = {entry["type"]: entry["status"] for entry in pool.conditions}
        evidence = {"pool": pool.name, "state": pool.state, "conditions": conditions}
        evidence |= {"responsible": self.responsible} if self.responsible else {}
        return Check(POOL_HEALTH.id, self.status, f"{pool.name}: {self.cause}", remedy, evidence)


def describe(pool: Pool, nodes: list[Json] | None) -> Json:
    own = None if nodes is None else pool.own(nodes)
    return {
        "name": pool.name,
        "id": pool.id or None,
        "state": pool.state,
        **dict.fromkeys(SETTING_OPTIONS),
        **pool.settings,
        "kata": kata.LABEL in pool.settings.get("labels", {}),
        "owner": pool.owner,
        "active_versions": pool.active_versions,
        "conditions": pool.conditions,
        "nodes": None if own is None else sorted(map(name_of, own)),
        "ready_nodes": None if own is None else sum(map(is_ready, own)),
    }


def complaints(pool: Pool, vms: int | None = None) -> list[str]:
    """What the service's conditions hold against a pool. With the number of its VMs, less the false alarms."""
    if pool.complaints is not None:
        return pool.complaints
    bad = {"RequirementsValid": "False", "Available": "False", "Ready": "False", "Degraded": "True"}
    said = []
    for entry in pool.conditions:
        if bad.get(entry["type"], entry["type"].startswith("Valid") and "False") != entry["status"]:
            continue
        lines = [entry["message"] or f"{entry['type']} is {entry['status']}"]
        if entry["type"] == "RequirementsValid":
            lines = [line for line in lines[0].splitlines() if vms is None or not _false_alarm(line, pool, vms)]
        said += [line.rstrip(".") + "." for line in lines]
    return said


def _false_alarm(line: str, pool: Pool, vms: int) -> bool:
    """ARO HCP wants free quota for the whole pool at its largest, although its VMs are counted as used already."""
    if "quota" not in line.lower():
        return False
    fewest, most = bounds(pool.settings)
    if vms >= fewest or "Unable to verify" in line:
        return True
    figures = re.findall(r"need (\d+) vCPUs.*?have (-?\d+) remaining", line)
    return bool(figures) and all(int(need) / most * (fewest - vms) <= int(free) for need, free in figures)


def machines_of(provider: Provider, pools: list[Pool]) -> list[Machine] | None:
    """None if they cannot be read."""
    try:
        return provider.machines(pools)
    except ApiError:
        return None


def vm_count(pool: Pool, nodes: list[Json] | None, machines: list[Machine] | None) -> int | None:
    """Where the VMs were not read, the pool has at least one for each node."""
    if machines is not None:
        return sum(machine.pool == pool.name for machine in machines)
    return None if nodes is None else len(pool.own(nodes))


def was_refused(pool: Pool) -> bool:
    """Behind ARO HCP's API, where the refusal is only logged. Such a pool never meets the service's deadline."""
    return pool.queued and pool.busy_minutes >= QUEUE_MINUTES


def is_overdue(pool: Pool, nodes: list[Json] | None) -> bool:
    late = pool.state != "deleting" and pool.busy_minutes >= USUAL_MINUTES
    return late and (lacks_nodes(pool, nodes) or _is_locked_empty(pool, nodes))


def _is_locked_empty(pool: Pool, nodes: list[Json] | None) -> bool:
    """ARO HCP ends the update of an autoscaled pool only once it has a Ready machine."""
    may_be_empty = pool.settings.get("autoscaling") and not bounds(pool.settings)[0]
    return bool(pool.state == "updating" and may_be_empty and nodes is not None and not pool.own(nodes))


def lacks_nodes(pool: Pool, nodes: list[Json] | None) -> bool:
    return nodes is not None and sum(map(is_ready, pool.own(nodes))) < bounds(pool.settings)[0]


def diagnose(pool: Pool, nodes: list[Json] | None, machines: list[Machine] | None) -> Diagnosis:
    """`nodes` and `machines` are None when they could not be read."""
    own = None if nodes is None else pool.own(nodes)
    counted = (
        "" if own is None else f"{sum(map(is_ready, own))} of {max(len(own), bounds(pool.settings)[0])} nodes Ready"
    )
    if was_refused(pool):
        return Diagnosis(
            "fail",
            f"the service accepted it {pool.busy_minutes} minutes ago and has not begun. That is how it shows a "
            "setting that it refuses; it gives no reason, and has no time limit.",
            "Delete the pool (state: absent), and create it with other settings. Red Hat support can see the reason.",
            _CUSTOMER,
        )
    if pool.state == "failed" or (lacks_nodes(pool, nodes) and not pool.busy):
        symptom = "its last operation failed" if pool.state == "failed" else counted
        cause, remedy, responsible = _likely_cause(pool, own, machines)
        return Diagnosis("fail", f"{symptom}. {cause}", remedy, responsible)
    if is_overdue(pool, nodes):
        cause, remedy, responsible = _EMPTY if _is_locked_empty(pool, nodes) else _likely_cause(pool, own, machines)
        symptom = f"it has been {pool.state} for {pool.busy_minutes} minutes, with {counted}"
        return Diagnosis("warn", f"{symptom}. {cause}", remedy, responsible)
    if pool.busy:
        return _under_way(pool, vm_count(pool, nodes, machines))
    said = " ".join(complaints(pool))
    if own is None:
        return Diagnosis("unknown", f"its last operation succeeded, but its nodes were not read. {said}".strip())
    version = pool.settings.get("version")
    # A pool without nodes goes on listing the versions of its last ones.
    behind = own and set(pool.active_versions) - {version}
    if behind or not all(Version.of(version).ships(kubelet_of(node)) for node in own):
        remedy = "An upgrade takes up to 45 minutes. After that, look for a PodDisruptionBudget that blocks the drain."
        return Diagnosis("warn", f"not all nodes run {version} yet.", remedy, _CUSTOMER)
    if not all(map(is_ready, own)):
        return Diagnosis("warn", f"{counted}.", "A node may be joining or leaving. Look again in a few minutes.")
    if said:
        remedy = "The service counts running VMs against the quota twice, so this matters only before a scale-up."
        return Diagnosis("warn", f"{counted}, but: {said}", remedy if "quota" in said.lower() else "", _CUSTOMER)
    return Diagnosis("pass", f"{counted} at {version}." if version else f"{counted}.")


def _under_way(pool: Pool, vms: int | None) -> Diagnosis:
    if said := " ".join(complaints(pool, vms)):
        remedy = pool.remedy or _remedy_for(said)
        return Diagnosis("warn", f"it is {pool.state}, and may be stuck. {said}", remedy, _CUSTOMER)
    if pool.busy_minutes >= USUAL_MINUTES:
        remedy = "Look for a PodDisruptionBudget that holds a node that is to go, and for a VM that is no node."
        return Diagnosis("warn", f"it has been {pool.state} for {pool.busy_minutes} minutes.", remedy)
    return Diagnosis("warn", f"it is {pool.state}.", "Wait: creating and scaling take up to 20 minutes.")


def failed_pool_check(step: PoolAction, pool: Pool, nodes: list[Json] | None, machines: list[Machine] | None) -> Check:
    """An update repeats nothing: it only waits for the nodes, with no time limit, and none can follow meanwhile."""
    fewest = bounds(step.after)[0]
    if not fewest or fewest < bounds(pool.settings)[0] or step.upgrades:
        return FAILED_POOL.passed(f"{pool.name} has failed, and this change may cure it.")
    if nodes is None:
        return FAILED_POOL.unknown(
            f"{pool.name} has failed, and its nodes were not read. If it lacks any, an update would lock it.",
            "Give kubeconfig, or make the pool smaller, or delete it.",
        )
    if not lacks_nodes(pool, nodes):
        return FAILED_POOL.passed(f"{pool.name} has failed, but its nodes are Ready now.")
    found = diagnose(pool, nodes, machines)
    return FAILED_POOL.failed(
        f"{pool.name}: {found.cause} An update would not cure that, and would lock the pool.",
        f"{found.remedy} The service goes on trying, so run again once the nodes are Ready. Or lower replicas, or "
        "delete the pool.",
    )


def _remedy_for(complaint: str) -> str:
    if "quota" in complaint.lower():
        return "Request more vCPU quota from the cloud, or make the pool smaller."
    if "available" in complaint.lower():
        return "New nodes take up to 20 minutes. After that, look at the cloud's quota and the subnet's routes."
    return "Replace the pool with one whose settings meet that requirement."


def _likely_cause(pool: Pool, nodes: list[Json] | None, machines: list[Machine] | None) -> tuple[str, str, str | None]:
    said = " ".join(complaints(pool, vm_count(pool, nodes, machines)))
    if pool.remedy:
        return said, pool.remedy, _CUSTOMER
    if said and any("Valid" in entry["type"] and entry["status"] == "False" for entry in pool.conditions):
        return said, _remedy_for(said), _CUSTOMER
    own = [machine for machine in machines or [] if machine.pool == pool.name]
    if failed := [machine.name for machine in own if machine.state == "Failed"]:
        return (
            f"Azure could not provision {listing(failed)}.",
            "Read the managed resource group's activity log: the usual causes are capacity and Azure Policy.",
            _CUSTOMER,
        )
    if unready := [name_of(node) for node in nodes or [] if not is_ready(node)]:
        return (
            f"Joined but not Ready: {listing(unready)}.",
            "See 'oc describe node' for pressure or a lost network. Auto-repair replaces a node after 8 minutes.",
            _CUSTOMER,
        )
    if nodes is None or machines is None:
        remedy = "Look for its VMs in the cloud's console, and at the quota. New nodes take up to 20 minutes."
        return " ".join(complaints(pool)) or "The cause is unknown, as its nodes or VMs were not read.", remedy, None
    if len(own) > len(nodes):
        return (
            f"{count(len(own) - len(nodes), 'VM')} did not join, most likely for want of a route to the control plane.",
            "Check the subnet's routes, security group, firewall and DNS. If they are right, open a support case.",
            _CUSTOMER,
        )
    if (missing := bounds(pool.settings)[0] - len(own)) > 0:
        return (
            f"Azure has not made {count(missing, 'VM')}. {said}".strip(),
            "Read the activity log of the VMs' resource group for a refusal: the usual causes are Azure Policy, and a "
            f"role that the cluster's identities lack on the pool's subnet. If it shows none: {_SUPPORT}",
            _CUSTOMER,
        )
    if pool.state == "failed" and not said and not lacks_nodes(pool, nodes):
        return "But its nodes are Ready now.", "Run nodepool or nodepool_set for it, which clears that state.", None
    return said or "The service gives no reason, and no VM or node shows one.", _SUPPORT, _RED_HAT
