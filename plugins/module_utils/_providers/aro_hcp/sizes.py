# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The VM sizes that ARO HCP accepts for a pool. Azure has no API that lists them."""

from __future__ import annotations

from ..model import Cluster
from ..settings import Settings

_SERIES = {
    "D{}s_v3": (4, 8, 16, 32),
    "D{}s_v4": (4, 8, 16, 32, 64),
    "D{}s_v5": (4, 8, 16, 32, 64, 96),
    "D{}s_v6": (2, 4, 8, 16, 32, 48, 64, 96, 128, 192),
    "D{}as_v4": (4, 8, 16, 32, 64, 96),
    "D{}as_v5": (4, 8, 16, 32, 64, 96),
    "D{}ps_v6": (2, 4, 8, 16, 32, 48, 64, 96),
    "D{}pds_v6": (2, 4, 8, 16, 32, 48, 64, 96),
    "D{}pls_v6": (2, 4, 8, 16, 32, 48, 64, 96),
    "D{}plds_v6": (2, 4, 8, 16, 32, 48, 64, 96),
    "E{}s_v3": (4, 8, 16, 32),
    "E{}s_v4": (4, 8, 16, 20, 32, 48, 64),
    "E{}s_v5": (4, 8, 16, 20, 32, 48, 64, 96),
    "E{}s_v6": (2, 4, 8, 16, 20, 32, 48, 64, 96, 128),
    "E{}as_v4": (4, 8, 16, 20, 32, 48, 64, 96),
    "E{}as_v5": (8, 16, 20, 32, 48, 64, 96),
    "E{}ds_v5": (96,),
    "E{}is_v4": (80,),
    "E{}is_v5": (104,),
    "E{}is_v6": (192,),
    "E{}ids_v4": (80,),
    "E{}ids_v5": (104,),
    "E{}ps_v6": (2, 4, 8, 16, 32, 48, 64, 96),
    "E{}pds_v6": (2, 4, 8, 16, 32, 48, 64, 96),
    "F{}s_v2": (4, 8, 16, 32, 72),
    "L{}s_v3": (8, 16, 32, 48, 64),
    "L{}s_v4": (2, 4, 8, 16, 32, 48, 64, 80, 96),
    "NC{}s_v3": (6, 12, 24),
    "NC{}rs_v3": (24,),
    "NC{}as_T4_v3": (4, 8, 16, 64),
    "NC{}ads_A100_v4": (24, 48, 96),
    "NC{}ads_H100_v5": (40,),
    "NC{}adis_H100_v5": (80,),
    "ND{}isr_H200_v5": (96,),
}
SIZES = [f"Standard_{series.format(vcpus)}" for series, counts in _SERIES.items() for vcpus in counts]


def spelt(wanted: Settings, cluster: Cluster) -> Settings:
    """As Azure spells them: a size in its own letter case, a zone by its number, a subnet by its id."""
    spelt = wanted.copy()
    if size := wanted.get("instance_type"):
        spelt["instance_type"] = next((known for known in SIZES if known.lower() == size.lower()), size)
    if zone := wanted.get("zone"):
        spelt["zone"] = zone.lower().removeprefix(f"{cluster.region}-")
    subnet = wanted.get("subnet")
    if subnet and "/" not in subnet:
        spelt["subnet"] = f"{cluster.details['subnet'].rpartition('/')[0]}/{subnet}"
    return spelt
