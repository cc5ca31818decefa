# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What an install erases, in the words of the plan, the checks and the instructions."""

from __future__ import annotations

from .._core.checks import Check, Rule
from .._core.text import listing

DISKS_ERASED = Rule("disks_erased", "The machine has one disk. The install erases every partitioned local disk.")

ERASED = "the partition table of every local disk"
WARNING = f"The install erases {ERASED} that has one, whatever root_device_hints says."
REMEDY = "Before the boot, disconnect each disk whose data you need."


def disks_check(host: str, title: str, disks: list[str], unread: str = "") -> Check:
    """Disks that cannot be read do not stop a boot, since many BMCs show none."""
    if not disks:
        why = f" ({unread})" if unread else ""
        return DISKS_ERASED.warned(f"{host}: the disks of {title} are unknown{why}. {WARNING}", REMEDY)
    if len(disks) > 1:
        summary = f"{host}: {title} has {len(disks)} disks: {listing(disks, 12)}. {WARNING}"
        return DISKS_ERASED.warned(summary, REMEDY, disks=disks)
    return DISKS_ERASED.passed(f"{host}: {title} shows one disk, which is erased: {disks[0]}.", disks=disks)


def manual_check(hosts: list[str]) -> Check:
    return DISKS_ERASED.warned(
        f"The disks of hosts that are booted by hand are unknown: {listing(hosts)}. {WARNING}", REMEDY
    )
