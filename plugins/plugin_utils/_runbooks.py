# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The runbooks, in the order in which they run. `lab`, `audit`, `production` and the tags follow from this list."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..filter.kata_pools import kata_pools
from ..module_utils._core.checks import Rule
from ..module_utils._core.text import listing
from ._record import HostRecord
from ._step import finding

DECLARED = Rule("declared", "Always. It says which runbooks a host declares, so that an empty plan is not misread.")

# A host variable's value, or None.
Variable = Callable[[str], Any]


@dataclass(frozen=True)
class Runbook:
    name: str
    roles: tuple[str, ...]
    # The playbook that runs it as a lab, if one does.
    playbook: str | None
    is_declared: Callable[[Variable], bool]
    # The runbook whose tag it shares, if it has none of its own.
    part_of: str | None = None
    # The task file of its roles that has the changing steps for a host.
    tasks_from: Callable[[Variable], str] = lambda _variable: "steps"

    @property
    def tag(self) -> str:
        return self.part_of or self.name


def _sets(*names: str) -> Callable[[Variable], bool]:
    """A blank value, as from an empty survey answer, declares nothing."""

    def is_declared(variable: Variable) -> bool:
        values = [variable(name) for name in names]
        return any(value.strip() if isinstance(value, str) else value for value in values)

    return is_declared


def _wants_kata(variable: Variable) -> bool:
    pools = [pool for pool in variable("openshift_nodepools") or [] if isinstance(pool, Mapping)]
    return bool(kata_pools(list(map(dict, pools)), variable("kata_pools")) or variable("kata_state"))


def _infra_nodes_tasks(variable: Variable) -> str:
    """The role itself refuses a state that is neither of the two."""
    return "absent" if str(variable("infra_nodes_state")).strip().lower() == "absent" else "present"


RUNBOOKS = (
    Runbook(
        "private_cluster",
        ("private_link", "private_cluster", "private_access"),
        "private_cluster",
        _sets("private_cluster_base_domain"),
    ),
    Runbook("aro_hcp_cluster", ("aro_hcp_cluster",), "aro_hcp_lab", _sets("aro_hcp_cluster_location")),
    Runbook("nodepools", ("nodepools",), "aro_hcp_lab", _sets("openshift_nodepools")),
    Runbook("nodepool_replace", ("nodepool_replace",), None, _sets("nodepool_replace_pool"), "nodepools"),
    Runbook("nodepool_upgrade", ("nodepool_upgrade",), None, _sets("nodepool_upgrade_version"), "nodepools"),
    Runbook("kata", ("kata",), "aro_hcp_lab", _wants_kata),
    Runbook("infra_nodes", ("infra_nodes",), "infra_nodes", _sets("infra_nodes_state"), tasks_from=_infra_nodes_tasks),
    Runbook("add_nodes", ("add_nodes",), "add_nodes", _sets("add_nodes_hosts", "add_nodes_csv", "add_nodes_config")),
    # After the others, so that the pools which they make follow the control plane too.
    Runbook("cluster_upgrade", ("cluster_upgrade",), None, _sets("cluster_upgrade_version")),
    Runbook("extra_steps", ("extra_steps",), None, _sets("openshift_extra_steps")),
)
NAMES = tuple(runbook.name for runbook in RUNBOOKS)
TAGS = tuple(dict.fromkeys(runbook.tag for runbook in RUNBOOKS))


def chosen_by_tags(variables: Mapping[str, Any]) -> list[Runbook]:
    """A run whose tags name no runbook has all, since those tags are the user's own."""
    tags, skipped = set(variables.get("ansible_run_tags") or ()), set(variables.get("ansible_skip_tags") or ())
    named = set(TAGS) if "all" in tags or not tags & set(TAGS) else tags
    return [runbook for runbook in RUNBOOKS if runbook.tag in named - skipped]


def narrowed_by_tags(variables: Mapping[str, Any]) -> list[str]:
    """The tags of the chosen runbooks if they leave any out, and otherwise none."""
    only = [name for name in NAMES if name in (variables.get("declared_state_runbooks") or ())] or NAMES
    chosen = list(dict.fromkeys(runbook.tag for runbook in chosen_by_tags(variables) if runbook.name in only))
    return chosen if len(chosen) < len(TAGS) else []


def note_declared(record: HostRecord, variable: Variable) -> None:
    names = [runbook.name for runbook in RUNBOOKS if runbook.is_declared(variable)]
    summary = f"The host declares {listing(names, 20)}." if names else "The host declares nothing to change."
    record.save(finding(record.name, "Read the host's variables", DECLARED.passed(summary, runbooks=names)))
