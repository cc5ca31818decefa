"""Microsoft.Compute: the sizes on offer, vCPU quota, and the VMs behind the pools."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from flask import Response, request

from .. import Json
from ..kubernetes.machines import Group, Machine, Stage
from .arm import REGION, SUBSCRIPTION, Arm, page

_REGIONS = {REGION: "EastUS2", "westeurope": "westeurope"}
_SERIES = {
    "D{}s_v3": ("standardDSv3Family", (2, 4, 8, 16, 32)),
    "D{}s_v4": ("standardDSv4Family", (2, 4, 8, 16, 32)),
    "D{}s_v5": ("standardDSv5Family", (2, 4, 8, 16, 32)),
    "D{}s_v6": ("StandardDsv6Family", (2, 4, 8, 16, 32)),
    "D{}as_v4": ("standardDASv4Family", (2, 4, 8, 16)),
    "D{}as_v5": ("standardDASv5Family", (2, 4, 8, 16)),
    "D{}ps_v5": ("standardDPSv5Family", (2, 4, 8, 16)),
    "D{}pds_v5": ("standardDPDSv5Family", (2, 4, 8, 16)),
    "D{}ps_v6": ("StandardDpsv6Family", (2, 4, 8, 16)),
    "E{}s_v5": ("standardESv5Family", (2, 4, 8, 16, 32)),
    "F{}s_v2": ("standardFSv2Family", (2, 4, 8, 16)),
}
# Each size's family and vCPUs.
SIZES = {f"Standard_{name.format(n)}": (family, n) for name, (family, counts) in _SERIES.items() for n in counts}


@dataclass(frozen=True)
class Placement:
    """Where a pool's machines are in Azure."""

    resource_group: str
    size: str
    zone: str | None

    def id(self, machine: Machine, *, lower_group: bool = False) -> str:
        group = self.resource_group.lower() if lower_group else self.resource_group
        scope = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/{group}"
        return f"{scope}/providers/Microsoft.Compute/virtualMachines/{machine.name}"

    def describe(self, machine: Machine) -> tuple[dict[str, str], str]:
        zone = f"{REGION}-{self.zone}" if self.zone else str(machine.fault_domain)
        labels = {
            "node-role.kubernetes.io/worker": "",
            "node.kubernetes.io/instance-type": self.size,
            "beta.kubernetes.io/instance-type": self.size,
            "topology.kubernetes.io/region": REGION,
            "topology.kubernetes.io/zone": zone,
            "topology.disk.csi.azure.com/zone": zone if self.zone else "",
        }
        return labels, f"azure://{self.id(machine, lower_group=True)}"


class Compute:
    def __init__(self, arm: Arm) -> None:
        self.placed: list[tuple[Placement, Group]] = []
        self.reset()
        arm.route("GET", "/providers/Microsoft.Compute/skus", self._skus)
        arm.route("GET", "/providers/Microsoft.Compute/locations/{}/usages", self._usages)
        arm.route("GET", "/resourceGroups/{}/providers/Microsoft.Compute/virtualMachines", self._machines)

    def reset(self) -> None:
        self.limits = {family: 100 for family, _ in SIZES.values()} | {"cores": 200}
        self.restrictions: dict[str, list[Json]] = {}
        # Faults: a VM is made and fails, as for want of capacity; or Azure Policy refuses it, so that none exists.
        self.failing = self.refusing = False

    def restrict(self, size: str, *zones: str) -> None:
        """Withhold a size in those zones or, with none, in the whole region."""
        self.restrictions[size] = [
            {
                "type": "Zone" if zones else "Location",
                "values": [REGION],
                "restrictionInfo": {"locations": [REGION], **({"zones": list(zones)} if zones else {})},
                "reasonCode": "NotAvailableForSubscription",
            }
        ]

    def used(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for placement, group in self.placed:
            family, vcpus = SIZES[placement.size]
            total.update({family: vcpus * len(group.machines), "cores": vcpus * len(group.machines)})
        return total

    def lacks_quota(self, size: str, machines: int) -> str | None:
        """The quota that has no room for that many more machines."""
        family, vcpus = SIZES[size]
        return next(
            (name for name in (family, "cores") if self.used()[name] + vcpus * machines > self.limits[name]), None
        )

    def _skus(self) -> Response:
        skus: list[Json] = []
        for region, title in _REGIONS.items():
            if region in request.args.get("$filter", region).lower():
                disk = {"resourceType": "disks", "name": "Premium_LRS", "locations": [region], "restrictions": []}
                skus += [disk, *(self._sku(size, region, title) for size in SIZES)]
        return page(skus)

    def _sku(self, size: str, region: str, title: str) -> Json:
        family, vcpus = SIZES[size]
        capabilities = {"vCPUs": vcpus, "EphemeralOSDiskSupported": size.endswith(("_v2", "_v3", "ds_v5"))}
        return {
            "resourceType": "virtualMachines",
            "name": size,
            "family": family,
            "locations": [region],
            "locationInfo": [{"location": title, "zones": ["2", "1", "3"]}],
            "capabilities": [{"name": name, "value": str(value)} for name, value in capabilities.items()],
            "restrictions": self.restrictions.get(size, []) if region == REGION else [],
        }

    def _usages(self, _region: str) -> Response:
        used = self.used()
        return page(
            [
                {
                    "unit": "Count",
                    "name": {"value": name, "localizedValue": name},
                    "currentValue": used[name],
                    "limit": limit,
                }
                for name, limit in self.limits.items()
            ]
        )

    def _machines(self, resource_group: str) -> Response:
        def documents() -> Iterator[Json]:
            for placement, group in self.placed:
                if placement.resource_group.lower() == resource_group.lower():
                    yield from (self._machine(placement, machine) for machine in group.machines)

        return page(list(documents()))

    def _machine(self, placement: Placement, machine: Machine) -> Json:
        state = "Succeeded" if machine.stage >= Stage.BOOTED else "Failed" if self.failing else "Creating"
        return {
            "id": placement.id(machine),
            "name": machine.name,
            "type": "Microsoft.Compute/virtualMachines",
            "location": REGION,
            **({"zones": [placement.zone]} if placement.zone else {}),
            "properties": {
                "hardwareProfile": {"vmSize": placement.size},
                "provisioningState": "Deleting" if machine.leaving_since else state,
            },
        }
