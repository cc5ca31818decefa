# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""How Kata's nodes are marked, and which VM sizes can be such nodes.

The operator's installer tolerates no taint, and a pool's taints are on a node from its first moment. So the pool only
discourages other pods, and a node forbids them once Kata is installed there.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.text import listing
from .taints import lasting, taint_text

NESTED = Rule("nested_virtualization", "The VM size of a Kata node can run virtual machines.")
KATA_TAINT = Rule("kata_taint", "No taint keeps Kata's installer, which tolerates none, off a node.")

LABEL = "runbook.openshift/kata"
SOFT_TAINT = {"key": "kata", "value": "true", "effect": "PreferNoSchedule"}
HARD_TAINT = SOFT_TAINT | {"effect": "NoSchedule"}

_CAN = re.compile(
    r"standard_([de]\d+i?d?s_v[3-6]|[de]\d+ad?s_v5|f\d+s_v2|l\d+s_v[34])"
    r"|[a-z0-9-]+\.metal(-\w+)?"
)
# On Azure: older AMD, Arm and GPU sizes. On AWS: all but bare metal.
_CANNOT = re.compile(r"standard_([de]\d+ad?s_v4|[a-z]\d+p\w+|n[cd]\w+)|[a-z0-9-]+\.\w+")


def supports_nested_virt(size: str) -> bool | None:
    """None for a size that we do not know. No cloud API tells."""
    return True if _CAN.fullmatch(size.lower()) else False if _CANNOT.fullmatch(size.lower()) else None


def size_check(subject: str, sizes: Iterable[str]) -> Check:
    verdicts = {size: supports_nested_virt(size) for size in sorted(set(sizes))}
    if unable := [size for size, verdict in verdicts.items() if verdict is False]:
        return NESTED.failed(
            f"{subject}: {listing(unable)} has no nested virtualisation, so no Kata pod could start.",
            "Use a size such as Standard_D4s_v5 on Azure, or a metal type such as m5.metal on AWS.",
        )
    if unknown := [size or "an unlabelled size" for size, verdict in verdicts.items() if verdict is None]:
        return NESTED.warned(
            f"{subject}: it is not known whether {listing(unknown)} has nested virtualisation.",
            "The test pod will show it.",
        )
    return NESTED.passed(f"{subject}: {listing(verdicts)} can run virtual machines.")


def taint_check(subject: str, taints: Iterable[Json]) -> Check:
    if hard := sorted(set(map(taint_text, lasting(taints)))):
        return KATA_TAINT.failed(
            f"{subject}: the taint {listing(hard)} keeps Kata's installer away, which tolerates none.",
            f"Remove it. The role kata gives each node {taint_text(HARD_TAINT)} once Kata is installed there.",
        )
    return KATA_TAINT.passed(f"{subject}: no taint keeps Kata's installer away.")
