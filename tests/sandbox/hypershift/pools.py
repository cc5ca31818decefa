"""The HyperShift operator's NodePool controller, and Cluster API's provider for Azure behind it."""

from __future__ import annotations

import json
from collections import Counter
from typing import TYPE_CHECKING

from .. import Json
from ..azure.arm import REGION, ArmError
from ..azure.compute import SIZES, Placement
from ..azure.features import ENCRYPTION_AT_HOST
from ..kubernetes.api import Api
from ..kubernetes.machines import Group, Stage, kubelet_version
from .objects import API, State, hold, path_of, report
from .releases import look_up
from .validation import not_in_registry, version_fault

if TYPE_CHECKING:
    from .management import ManagementCluster

FINALIZER = "hypershift.openshift.io/finalizer"
SECONDS_TO_TOKEN, SECONDS_TO_PAYLOAD = 9, 10
_MOST_CHARACTERS = 1000
_WELL = ("True", "AsExpected", "")


class NodePools:
    def __init__(self, management: ManagementCluster, api: Api) -> None:
        self._management, self._api = management, api
        self.groups: dict[tuple[str, str], tuple[Placement, Group]] = {}
        self._tokens: dict[tuple[str, str], float] = {}

    def of(self, cluster: Json) -> list[Json]:
        pools = self._api.items(f"{API}/namespaces/{cluster['metadata']['namespace']}/nodepools")
        return [pool for pool in pools if pool["spec"]["clusterName"] == cluster["metadata"]["name"]]

    def run(self, cluster: Json, *, reachable: bool) -> None:
        """A VM boots in any case, but joins only once it can reach the control plane."""
        for pool in self.of(cluster):
            with self._management.context.lock:
                self._reconcile(cluster, pool, reachable)

    def has_nodes(self, cluster: Json) -> bool:
        return any(group.ready for key, (_, group) in self.groups.items() if key[0] == cluster["metadata"]["name"])

    def forget(self, cluster: Json) -> None:
        for key in [key for key in self.groups if key[0] == cluster["metadata"]["name"]]:
            self._remove(key)
        for pool in self.of(cluster):
            self._api.patch(path_of(pool), {"metadata": {"finalizers": None}})
            self._api.delete(path_of(pool))

    def _remove(self, key: tuple[str, str]) -> None:
        with self._management.context.lock:
            placed = self.groups.pop(key)
            self._management.guest(key[0]).fleet.remove(placed[1])
            self._management.compute.placed.remove(placed)

    def _reconcile(self, cluster: Json, pool: Json, reachable: bool) -> None:
        spec, key = pool["spec"], (cluster["metadata"]["name"], pool["metadata"]["name"])
        fleet, azure = self._management.guest(key[0]).fleet, spec["platform"]["azure"]
        if "deletionTimestamp" in pool["metadata"]:
            if key in self.groups:
                self.groups[key][1].replicas = 0
                if self.groups[key][1].machines:
                    return
                self._remove(key)
            hold(self._api, pool, FINALIZER, False)
            return
        hold(self._api, pool, FINALIZER)
        release = look_up(spec["release"]["image"])
        if (fault := _release_fault(cluster, pool)) or not release:
            refusal = ("False", "ValidationFailed", f"Failed to get release image: {fault}")
            report(self._api, pool, {"ValidReleaseImage": refusal})
            return
        if key not in self.groups:
            placement = Placement(
                cluster["spec"]["platform"]["azure"]["resourceGroup"], azure["vmSize"], azure.get("availabilityZone")
            )
            group = Group(key[1], 0, release.version, placement.describe, vcpus=SIZES[placement.size][1])
            self.groups[key] = placement, group
            self._management.compute.placed.append(self.groups[key])
            fleet.add(group)
        group, scaling = self.groups[key][1], spec.get("autoScaling")
        group.replicas = (
            min(max(group.replicas, scaling["min"]), scaling["max"]) if scaling else spec.get("replicas", 0)
        )
        group.labels, group.taints = spec.get("nodeLabels", {}), spec.get("taints", [])
        group.stuck_at = Stage.READY if reachable else Stage.BOOTED
        fleet.upgrade(group, release.version)
        refused = self._refusal(azure)
        group.blocked = bool(refused)
        self._report(pool, group, refused)

    def _refusal(self, azure: Json) -> ArmError | None:
        """What Azure would answer to one more VM."""
        size, compute = azure["vmSize"], self._management.compute
        registered = self._management.features.states[ENCRYPTION_AT_HOST] == "Registered"
        if azure.get("encryptionAtHost", "Enabled") == "Enabled" and not registered:
            return ArmError(
                400,
                "InvalidParameter",
                "The property 'securityProfile.encryptionAtHost' is not valid because the "
                f"'{ENCRYPTION_AT_HOST}' feature is not enabled for this subscription.",
            )
        for rule in compute.restrictions.get(size, []):
            if rule["type"] == "Location" or azure.get("availabilityZone") in rule["restrictionInfo"]["zones"]:
                said = f"The requested VM size {size} is currently not available in location '{REGION}'."
                return ArmError(409, "SkuNotAvailable", said)
        if quota := compute.lacks_quota(size, 1):
            said = f"Operation could not be completed as it results in exceeding approved {quota} Cores quota."
            # The real answer goes on with figures and links.
            return ArmError(409, "OperationNotAllowed", said.ljust(900))
        return None

    def _payload(self, pool: Json, version: str) -> State:
        """The controller reads each version's token Secret before it makes it."""
        now = self._management.context.now()
        age = now - self._tokens.setdefault((pool["metadata"]["uid"], version), now)
        if age < SECONDS_TO_TOKEN:
            return "False", "NotFound", f'Secret "token-{pool["metadata"]["name"]}-5d2c41f7" not found'
        if age < SECONDS_TO_PAYLOAD:
            return "Unknown", "Unknown", "Unable to get status data from token secret"
        return _WELL

    def _report(self, pool: Json, group: Group, refused: ArmError | None) -> None:
        joined = Counter(machine.version for machine in group.machines if machine.stage == Stage.READY)
        rolled = group.settled and joined.keys() <= {group.version}
        applied = group.version if rolled else pool.get("status", {}).get("version", "")
        short = f"Minimum availability requires {group.replicas} replicas, current {group.ready} available"
        conditions = {
            "ValidReleaseImage": _WELL,
            "ValidGeneratedPayload": self._payload(pool, group.version),
            "AllMachinesReady": _machines(group, refused),
            "Ready": _WELL if group.ready >= group.replicas else ("False", "WaitingForAvailableMachines", short),
            "UpdatingVersion": (str(applied != group.version), "AsExpected", ""),
        }
        versions = [
            {
                "ocpVersion": each,
                "kubeletVersion": kubelet_version(each),
                "readyNodeCount": number,
                "unreadyNodeCount": 0,
            }
            for each, number in sorted(joined.items())
        ]
        report(
            self._api,
            pool,
            conditions,
            replicas=group.ready,
            version=applied,
            nodesInfo={"nodeVersions": versions} if versions else None,
        )


def _release_fault(cluster: Json, pool: Json) -> str:
    """A pool may not be ahead of the newest release whose rollout has ended."""
    image, own = pool["spec"]["release"]["image"], look_up(cluster["spec"]["release"]["image"])
    if not (release := look_up(image)):
        return f"failed to look up release image metadata: {not_in_registry(image)}"
    ended = [each["version"] for each in cluster["status"]["version"]["history"] if each["completionTime"]]
    latest = ended[0] if ended else (own or release).version
    return version_fault(release, pool.get("status", {}).get("version"), latest)


def _machines(group: Group, refused: ArmError | None) -> State:
    """`AllMachinesReady`, which alone has Azure's answer."""
    states = {
        machine.name: "Creating: virtualmachine creating or updating"
        if machine.stage < Stage.BOOTED
        else "WaitingForNodeRef"
        for machine in group.machines
        if machine.stage < Stage.READY
    }
    surge = any(machine.version != group.version for machine in group.machines)
    unmade = max(group.replicas + surge - len(group.machines), 0) if refused else 0
    if refused:
        states |= {f"{group.label}-{index}": _as_the_sdk_words(refused) for index in range(unmade)}
    if states:
        reasons = ",".join(sorted({state.partition(":")[0] for state in states.values()}))
        lines = ""
        for name, state in sorted(states.items()):
            if len(lines + (line := f"Machine {name}: {state}\n")) > _MOST_CHARACTERS:
                lines += "... too many similar errors\n"
                break
            lines += line
        return "False", reasons, f"{len(states)} of {len(group.machines) + unmade} machines are not ready\n{lines}"
    if group.machines:
        return "True", "AsExpected", "All is well"
    if group.replicas:
        return "False", "NotFound", "No Machines are created"
    return "False", "AsExpected", "NodePool set to no replicas"


def _as_the_sdk_words(error: ArmError) -> str:
    rule = "-" * 80
    return "\n".join(
        [
            "Failed: virtualmachine failed to create or update. err: failed to create or update resource "
            "(service: virtualmachine): PUT https://management.azure.example/virtualMachines",
            rule,
            f"RESPONSE {error.status}: {error.status}",
            f"ERROR CODE: {error.body['error']['code']}",
            rule,
            json.dumps(error.body, indent=2),
            rule,
        ]
    )
