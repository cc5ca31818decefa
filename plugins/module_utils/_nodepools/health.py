# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A pool as the modules return it, and what is wrong with it if anything is."""

from __future__ import annotations

from dataclasses import dataclass

from .._core.checks import Check, Rule, Status
from .._core.data import Json, count, listing
from .._core.versions import Version
from .._providers.model import Machine, Pool, bounds
from .._scheduling import kata
from .._scheduling.nodes import is_ready, kubelet_of, name_of
from .request import SETTING_OPTIONS

POOL_HEALTH = Rule("pool_health", "The pool's last operation succeeded, and its nodes are Ready at its version.")

_CUSTOMER, _RED_HAT = "customer", "red_hat"
_WHOSE = {_CUSTOMER: "This is the customer's to fix.", _RED_HAT: "This is Red Hat's to fix."}
_SUPPORT = "Open a Red Hat support case, quoting the pool's id."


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


def complaints(pool: Pool) -> list[str]:
    """What the service's conditions hold against a pool."""
    bad = {"RequirementsValid": "False", "Available": "False", "Ready": "False", "Degraded": "True"}
    return [
        (entry["message"] or f"{entry['type']} is {entry['status']}").rstrip(".") + "."
        for entry in pool.conditions
        if bad.get(entry["type"], entry["type"].startswith("Valid") and "False") == entry["status"]
    ]


def lacks_nodes(pool: Pool, nodes: list[Json] | None) -> bool:
    return nodes is not None and sum(map(is_ready, pool.own(nodes))) < bounds(pool.settings)[0]


def diagnose(pool: Pool, nodes: list[Json] | None, machines: list[Machine] | None) -> Diagnosis:
    """`nodes` and `machines` are None when they could not be read."""
    own = None if nodes is None else pool.own(nodes)
    counted = (
        "" if own is None else f"{sum(map(is_ready, own))} of {max(len(own), bounds(pool.settings)[0])} nodes Ready"
    )
    if pool.state == "failed" or (lacks_nodes(pool, nodes) and not pool.busy):
        symptom = "its last operation failed" if pool.state == "failed" else counted
        cause, remedy, responsible = _likely_cause(pool, own, machines)
        return Diagnosis("fail", f"{symptom}. {cause}", remedy, responsible)
    said = " ".join(complaints(pool))
    if pool.busy:
        if said:
            return Diagnosis("warn", f"it is {pool.state}, and may be stuck. {said}", _remedy_for(said), _CUSTOMER)
        return Diagnosis("warn", f"it is {pool.state}.", "Wait: creating and scaling take up to 20 minutes.")
    if own is None:
        return Diagnosis("unknown", f"its last operation succeeded, but its nodes were not read. {said}".strip())
    version = pool.settings.get("version")
    if set(pool.active_versions) - {version} or not all(Version.of(version).ships(kubelet_of(node)) for node in own):
        remedy = "An upgrade takes up to 45 minutes. After that, look for a disruption budget that blocks the drain."
        return Diagnosis("warn", f"not all nodes run {version} yet.", remedy, _CUSTOMER)
    if not all(map(is_ready, own)):
        return Diagnosis("warn", f"{counted}.", "A node may be joining or leaving. Look again in a few minutes.")
    if said:
        remedy = "The service counts running VMs against the quota twice, so this matters only before a scale-up."
        return Diagnosis("warn", f"{counted}, but: {said}", remedy if "quota" in said.lower() else "", _CUSTOMER)
    return Diagnosis("pass", f"{counted} at {version}." if version else f"{counted}.")


def _remedy_for(complaint: str) -> str:
    if "quota" in complaint.lower():
        return "Request more vCPU quota from the cloud, or make the pool smaller."
    if "available" in complaint.lower():
        return "New nodes take up to 20 minutes. After that, look at the cloud's quota and the subnet's routes."
    return "Replace the pool with one whose settings meet that requirement."


def _likely_cause(pool: Pool, nodes: list[Json] | None, machines: list[Machine] | None) -> tuple[str, str, str | None]:
    if any("Valid" in entry["type"] and entry["status"] == "False" for entry in pool.conditions):
        said = " ".join(complaints(pool))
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
        return "The cause is unknown, as its nodes or VMs were not read.", remedy, None
    if len(own) > len(nodes):
        return (
            f"{count(len(own) - len(nodes), 'VM')} did not join, most likely for want of a route to the control plane.",
            "Check the subnet's routes, security group, firewall and DNS. If they are right, open a support case.",
            _CUSTOMER,
        )
    return " ".join(complaints(pool)) or "The service gives no reason, and no VM or node shows one.", _SUPPORT, _RED_HAT
