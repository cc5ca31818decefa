# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The disks that a BMC shows. They are read as plain documents, since sushy's classes refuse some vendors'."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from .._core.dicts import Json, dig
from .._core.errors import ApiError
from .boot_driver import disk_title

Read = Callable[[str], Json]


def disks_of(system: Json, read: Read) -> list[str]:
    """As the installer will see them: a RAID volume is one disk."""
    disks = [disk for controller in _members(system, "Storage", read) for disk in _behind(controller, read)]
    if not disks:
        disks = [disk for each in _members(system, "SimpleStorage", read) for disk in each.get("Devices") or []]
    return [
        disk_title(disk.get("Name") or "a disk", disk.get("CapacityBytes"))
        for disk in disks
        if dig(disk, "Status", "State") != "Absent"
    ]


def _behind(controller: Json, read: Read) -> Iterator[Json]:
    volumes = _members(controller, "Volumes", read)
    yield from volumes
    in_volumes = {_path(link) for volume in volumes for link in dig(volume, "Links", "Drives") or []}
    for path in map(_path, controller.get("Drives") or []):
        if path not in in_volumes:
            yield _if_there(path, read) or {"Name": f"drive {path.rpartition('/')[2]}"}


def _members(owner: Json, collection: str, read: Read) -> list[Json]:
    if not (path := dig(owner, collection, "@odata.id")):
        return []
    return [read(_path(link)) for link in _if_there(path, read).get("Members") or []]


def _if_there(path: str, read: Read) -> Json:
    try:
        return read(path)
    except ApiError as error:
        if error.status != 404:
            raise
        return {}


def _path(link: Json) -> str:
    return str(link.get("@odata.id")).rstrip("/")
