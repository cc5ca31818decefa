# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The guard of a boot, after which the installer erases the machine's disks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from .._clients.boot_driver import BootDriver, Facts
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError
from .._core.text import listing
from .addresses import plain_mac
from .disks import disks_check
from .hosts import Host

RIGHT_MACHINE = Rule("right_machine", "The machine behind a BMC or a VM's name has the host's MAC.")
NOT_A_NODE = Rule("not_a_node", "That machine is not a node of the cluster, under whatever name.")
MACHINE_SUPPORTED = Rule("machine_supported", "That machine meets the conditions of its way to boot.")
MACHINE_OFF = Rule("machine_off", "That machine is off, and so runs nothing that the install would end and erase.")
EMPTY_DISK = Rule("empty_disk", "No VM that is to be installed is that of a removed node, whose disk it would start.")
NEVER_A_NODE = Rule("never_a_node", "No host that is to be installed has been seen as a node of the cluster before.")


@dataclass
class Candidate:
    host: Host
    machine: BootDriver
    facts: Facts | None = None
    error: RunbookError | None = None
    disks: list[str] = field(default_factory=list)

    def look(self) -> None:
        try:
            self.facts = self.machine.inspect()
        except RunbookError as error:
            self.facts, self.error = None, error

    def look_at_disks(self) -> Check:
        unread = ""
        try:
            self.disks = sorted(self.machine.disks())
        except RunbookError as error:
            unread = error.cause.rstrip(".")
        return disks_check(self.host.name, self.facts.title if self.facts else "", self.disks, unread)

    def unread(self, rule: Rule) -> Check:
        error = self.error or RunbookError("")
        return (rule.unknown if isinstance(error, ApiError) else rule.failed)(
            f"{self.host.name}: {error.cause}", error.remedy
        )


def machine_checks(candidate: Candidate, nodes: dict[str, Json]) -> Iterator[Check]:
    """The installer erases the disks of whichever machine boots it."""
    host, facts = candidate.host, candidate.facts
    if not facts:
        yield candidate.unread(RIGHT_MACHINE)
        return
    found = sorted(set(filter(None, map(plain_mac, facts.macs))))
    if not found and facts.powered:
        yield RIGHT_MACHINE.unknown(
            f"{host.name}: {facts.title} is on, and shows no MAC address.",
            "Some BMCs list no cards. Compare its serial number, and then put right_machine in skip_checks.",
        )
    elif not found:
        yield RIGHT_MACHINE.unknown(
            f"{host.name}: {facts.title} shows no MAC address.",
            "Some do only while they are on. If you are sure of it, put right_machine in skip_checks.",
        )
    elif host.macs[0] not in found:
        yield RIGHT_MACHINE.failed(
            f"{host.name} is to have {host.macs[0]}, but {facts.title} has {listing(found, 8)}.",
            "Correct the host's entry.",
        )
    else:
        yield RIGHT_MACHINE.passed(f"{host.name}: {facts.title} has {host.macs[0]}.")
    if facts.obstacle:
        cause, remedy = facts.obstacle
        yield MACHINE_SUPPORTED.failed(f"{host.name}: {facts.title} {cause}.", remedy)
    for name, node in nodes.items():
        if is_machine_of(facts, node):
            yield NOT_A_NODE.failed(
                f"{host.name}: {facts.title} is node {name}, and would be wiped.", "Correct the host's entry."
            )


def is_machine_of(facts: Facts, node: Json) -> bool:
    return has_uuid(facts, f"{dig(node, 'status', 'nodeInfo', 'systemUUID')} {dig(node, 'spec', 'providerID')}")


def old_disk_checks(candidate: Candidate, record: Json) -> Iterator[Check]:
    """A VM has no one-time boot, and starts from its disk first."""
    host, facts = candidate.host, candidate.facts
    if facts and host.method in ("vsphere", "nutanix") and has_uuid(facts, dig(record, "former", "system_uuid") or ""):
        yield EMPTY_DISK.failed(
            f"{host.name}: {facts.title} is the VM of the removed node, and would start its old system.",
            f"Give the host a new VM. Or give this VM an empty disk, and put {EMPTY_DISK.id} in skip_checks.",
        )


def has_uuid(facts: Facts, ids: str) -> bool:
    return any(spelling in ids.lower().replace("-", "") for uuid in facts.uuids for spelling in _spellings(uuid))


def power_checks(candidates: list[Candidate]) -> Iterator[Check]:
    if running := [each.host.name for each in candidates if each.facts and each.facts.powered]:
        yield MACHINE_OFF.failed(
            f"The machine of {listing(running)} is on. The install would restart it and erase its disks.",
            f"If it holds nothing that you need, switch it off or put {MACHINE_OFF.id} in skip_checks.",
        )


def former_node_checks(names: list[str]) -> Iterator[Check]:
    if names:
        yield NEVER_A_NODE.failed(
            f"{listing(names)} was a node of this cluster, and its Node has been deleted. An install would erase it.",
            "To install it anew, name it in boot_again. Otherwise take it out of the hosts.",
        )


def _spellings(uuid: str) -> list[str]:
    """Firmware and the kernel disagree on the byte order of a UUID's first three fields."""
    digits = uuid.lower().replace("-", "")
    if len(digits) != 32 or len(set(digits)) == 1:
        return [digits] if digits.startswith("ocid") else []
    swapped = "".join(digits[index : index + 2] for index in (6, 4, 2, 0, 10, 8, 14, 12))
    return [digits, swapped + digits[16:]]
