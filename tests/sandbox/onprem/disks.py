"""A machine's disks, and what the assisted installer does to them."""

from __future__ import annotations

from dataclasses import dataclass

from .. import Json

_SPARED = ("removable", "FC", "iSCSI", "multipath", "LVM")


@dataclass
class Disk:
    """`system` is what starts from it. A disk of data is `partitioned` and has none."""

    name: str
    gigabytes: int = 480
    kind: str = "local"
    partitioned: bool = False
    system: str = ""

    @property
    def size(self) -> int:
        return self.gigabytes * 10**9


def factory_disks() -> list[Disk]:
    return [Disk("sda")]


def install(disks: list[Disk], hints: Json, system: str) -> None:
    """The hints choose only where the system goes. Every local disk loses its partition table."""
    local = [disk for disk in disks if disk.kind not in _SPARED]
    for disk in local:
        disk.partitioned, disk.system = False, ""
    target = next((disk for disk in disks if hints.get("deviceName") == f"/dev/{disk.name}"), local[0])
    target.partitioned, target.system = True, system


def system_on(disks: list[Disk]) -> str:
    """What the firmware finds to start, if anything."""
    return next((disk.system for disk in disks if disk.system), "")
