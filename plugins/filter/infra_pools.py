# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: infra_pools
short_description: List the infra pools that a cluster needs
version_added: 0.1.0
description:
  - Takes the C(nodepools) of M(runbook.openshift.nodepool_info), and returns pools for
    M(runbook.openshift.nodepool_set) with the infra label and taint and the owner V(infra_nodes), one for each zone.
    A zone that has an infra pool of somebody else's gets none.
  - A new pool has one V(m5.xlarge) node, or two if there is only one zone. One that exists keeps its size.
author: The runbook.openshift contributors (!UNKNOWN)
positional: zones, settings, declared
options:
  _input:
    description: The cluster's pools.
    type: list
    elements: dict
    required: true
  zones:
    description: The zones. Defaults to those that have untainted nodes, or an infra pool.
    type: list
    elements: str
  settings:
    description: Options of M(runbook.openshift.nodepool) for each pool.
    type: dict
  declared:
    description: The cluster's declared list of pools. If it has or replaces an infra pool, those entries are returned
      instead.
    type: list
    elements: dict
"""

EXAMPLES = r"""
- name: Add an infra pool to each zone
  runbook.openshift.nodepool_set:
    provider: rosa
    cluster: billing
    pools: "{{ found.nodepools | runbook.openshift.infra_pools(settings={'instance_type': 'r5.xlarge'}) }}"
    report_unlisted: false
"""

RETURN = r"""
_value:
  description: The pools.
  type: list
  elements: dict
"""

from collections.abc import Callable

from ansible.errors import AnsibleFilterError
from ansible.module_utils.common.validation import check_type_dict, check_type_list

from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import RunbookError
from ..module_utils._nodepools import infra_zones


def infra_pools(
    existing: list[Json],
    zones: list[str] | None = None,
    settings: Json | None = None,
    declared: list[Json] | None = None,
) -> list[Json]:
    try:
        return infra_zones.infra_pools(
            existing, list(map(str, check_type_list(zones or []))), check_type_dict(settings or {}), declared or []
        )
    except RunbookError as error:
        raise AnsibleFilterError(str(error)) from None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., list[Json]]]:
        return {"infra_pools": infra_pools}
