# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: kata_pools
short_description: List the pools that are for Kata
version_added: 0.1.0
description:
  - Takes a list for M(runbook.openshift.nodepool_set), and returns those of its pools that have C(kata).
author: The runbook.openshift contributors (!UNKNOWN)
positional: names, kata
options:
  _input:
    description: The declared pools.
    type: list
    elements: dict
    required: true
  names:
    description: More pools to return, by name.
    type: list
    elements: str
  kata:
    description: The value of C(kata) for those.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Install Kata if a pool asks for it
  runbook.openshift.sandboxed_containers:
  when: openshift_nodepools | runbook.openshift.kata_pools | length > 0
"""

RETURN = r"""
_value:
  description: The pools.
  type: list
  elements: dict
"""

from collections.abc import Callable

from ansible.module_utils.common.validation import check_type_list
from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils._core.dicts import Json
from ..module_utils._core.input_values import words


def kata_pools(declared: list[Json], names: list[str] | None = None, kata: bool = True) -> list[Json]:
    pools = {name.lower(): {"name": name, "kata": kata} for name in words(check_type_list(names or []))}
    marked = [pool for pool in declared if boolean(pool.get("kata"), strict=False) and pool.get("state") != "absent"]
    return list((pools | {str(pool.get("name")).strip().lower(): pool for pool in marked}).values())


class FilterModule:
    def filters(self) -> dict[str, Callable[..., list[Json]]]:
        return {"kata_pools": kata_pools}
