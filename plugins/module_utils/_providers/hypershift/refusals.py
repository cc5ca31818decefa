# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What the operator, or Azure behind it, holds against a cluster or a pool, and whether waiting can still help."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass

from ..._core.dicts import Json, condition
from ..._core.text import listing
from .wire import current_condition, current_conditions

# For a fault that may pass by itself, such as a registry that does not answer.
PASSING_SECONDS = 300
# A controller that has failed for long tries again only every ten minutes.
RETRY_SECONDS = 660

_VALIDATIONS = ("ValidConfiguration", "SupportedHostedCluster", "ValidReleaseImage")
_POOL_STAGES = (
    "ReconciliationActive",
    "IgnitionEndpointAvailable",
    "AllMachinesReady",
    "ValidGeneratedPayload",
    "Ready",
)
_MEND = "Correct what the message names."
_RELEASE_REMEDIES = {
    "manifest unknown|unauthorized": "Check the release image's name, and that the pull secret may read it.",
    "latest version supported": "Give an earlier release, or upgrade the HyperShift operator first.",
    "y-stream downgrade|minimum version supported": "Give the release that the cluster runs, or a later one.",
}
_FIXED_FOR_EVER = "overlap|cannot use OpenShiftSDN"
_VM_REMEDIES = {
    "InvalidParameter": "Register the feature that Azure names, or make a pool without that setting.",
    "OperationNotAllowed": "Request more quota in the Azure portal, or make the pool smaller.",
    "SkuNotAvailable": "Make a pool with another size or zone.",
    "RequestDisallowedByPolicy": "Ask the owner of that Azure Policy for an exemption.",
    "SubnetIsFull": "Make the pool smaller, or put a new pool in another subnet.",
}


@dataclass(frozen=True)
class Refusal:
    cause: str
    remedy: str
    # How long it must last before it counts as final.
    seconds: int = 0
    # Whether it can be cured with no change of the object, so that the status may be behind.
    external: bool = True


class Patience:
    """Decides when to stop waiting. `before` has each subject's refusal from before this run, if it had one."""

    def __init__(self, before: Mapping[str, Refusal | None]) -> None:
        self._before = before
        self._since: dict[str, float] = {}

    def has_run_out(self, subject: str, refusal: Refusal | None) -> bool:
        if not refusal:
            self._since.pop(subject, None)
            return False
        now = time.monotonic()
        maybe_cured = refusal.external and refusal == self._before.get(subject)
        return now - self._since.setdefault(subject, now) >= (RETRY_SECONDS if maybe_cured else refusal.seconds)


def cluster_refusal(cluster: Json) -> Refusal | None:
    """While there is one, the operator applies nothing else to the cluster. A pause is not a refusal."""
    for kind in _VALIDATIONS:
        if (found := current_condition(cluster, kind)).get("status") == "False":
            return _invalid(f"the operator refuses it ({kind}): {_words(found)}")
    progressing = current_condition(cluster, "Progressing")
    if progressing.get("reason") != "Blocked" or is_paused(cluster):
        return None
    if "ClusterVersionUpgradeable" not in progressing["message"]:
        return _invalid(f"the operator is blocked: {_words(progressing)}")
    return Refusal(
        f"the operator holds the upgrade back: {_words(progressing)} "
        f"({_words(condition(cluster, 'ClusterVersionUpgradeable'))})",
        "Remove that cause in the cluster, or give the release that it runs.",
    )


def is_paused(document: Json) -> bool:
    return current_condition(document, "ReconciliationActive").get("status") == "False"


def pool_refusal(pool: Json) -> Refusal | None:
    for found in current_conditions(pool):
        if not found["type"].startswith("Valid") or found["status"] != "False":
            continue
        # The controller reads a new pool's or version's token Secret before it makes it.
        if (found["type"], found.get("reason")) == ("ValidGeneratedPayload", "NotFound"):
            continue
        cause = f"the operator refuses it ({found['type']}): {_words(found)}"
        if found.get("reason") == "FailedToGet" or "failed to look up" in cause:
            return _invalid(cause)
        return Refusal(cause, _MEND, external=False)
    return _vm_refusal(pool)


def is_invalid(pool: Json) -> bool:
    """Whether only a change of the pool can help."""
    refusal = pool_refusal(pool)
    return bool(refusal and not refusal.external)


def pool_complaints(pool: Json) -> list[str]:
    """Why a pool is not ready, with the most telling reason first. `Ready` only counts replicas."""
    if refusal := pool_refusal(pool):
        return [refusal.cause]
    complaints = []
    if (conflict := current_condition(pool, "ClusterNetworkCIDRConflict")).get("status") == "True":
        complaints.append(_words(conflict))
    for kind in _POOL_STAGES:
        found = current_condition(pool, kind)
        if found.get("status") == "False" and found.get("reason") != "AsExpected":
            complaints.append(_machine_states(found) if kind == "AllMachinesReady" else _words(found))
    return complaints


def _invalid(cause: str) -> Refusal:
    if re.search(_FIXED_FOR_EVER, cause):
        return Refusal(cause, "That cannot be changed: destroy the cluster and make it anew.", external=False)
    for pattern, remedy in _RELEASE_REMEDIES.items():
        if re.search(pattern, cause):
            return Refusal(cause, remedy, external="y-stream" not in cause)
    return Refusal(cause, _MEND, PASSING_SECONDS)


def _vm_refusal(pool: Json) -> Refusal | None:
    """This condition is about the machines, and so holds for an earlier spec too."""
    found = condition(pool, "AllMachinesReady")
    if found.get("status") != "False" or "Failed" not in found.get("reason", ""):
        return None
    message = found.get("message", "")
    machines = f"oc get machines,azuremachines -n {pool['metadata']['namespace']}-{pool['spec']['clusterName']} -o yaml"
    read_more = f"Read the whole answer on the management cluster: {machines}"
    if code := re.search(r"ERROR CODE: (\w+)", message):
        said = re.search(r'"message": "((?:[^"\\]|\\.)*)"', message)
        cause = f"Azure refuses a VM ({code[1]})" + (f": {said[1].rstrip('.')}" if said else "")
        if code[1] in _VM_REMEDIES:
            return Refusal(cause, _VM_REMEDIES[code[1]])
        return Refusal(cause, read_more, PASSING_SECONDS)
    if said := re.search(r"^Machine \S+: \w*Failed\w*: (.+)", message, re.MULTILINE):
        return Refusal(f"a machine has failed: {said[1].rstrip('.')}", read_more, PASSING_SECONDS)
    # The operator leaves out a machine's message of over 1000 characters.
    return Refusal(
        f"a machine has failed with an answer too long for the pool's status, as one about quota is (see {machines})",
        "Remove the cause that it names.",
        PASSING_SECONDS,
    )


def _machine_states(found: Json) -> str:
    """The count and the distinct reasons, without a line for each machine."""
    summary, _, rest = found.get("message", "").partition("\n")
    reasons = dict.fromkeys(re.findall(r"^Machine \S+: (.+)", rest, re.MULTILINE))
    return f"{summary}: {listing(reasons)}" if reasons else _words(found)


def _words(found: Json) -> str:
    return " ".join((found.get("message") or found.get("reason") or "no reason given").split()).rstrip(".")
