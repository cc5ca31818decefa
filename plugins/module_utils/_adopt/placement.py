# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Where the platform's workloads run, as the variables of the role `infra_nodes`."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.run import Run
from .._core.text import listing
from .._kube_objects.nodes import INFRA, ROLE_PREFIX
from .._placement.audit import audit_placement
from .._placement.reconcile import plan_placement

PLACEMENT_ADOPTED = Rule("placement_adopted", "All that is placed on infra nodes can be declared as it is.")

# A selector with only these chooses no special nodes.
_USUAL = {"kubernetes.io/os", f"{ROLE_PREFIX}worker"}


def placement_variables(run: Run) -> tuple[Json, Check]:
    facts, checks = audit_placement(run)
    if reason := next((check for check in checks if check.status == "unknown"), None):
        return {}, PLACEMENT_ADOPTED.unknown(f"The placement could not be read. {reason.summary}", reason.remedy)
    rows = facts["placement"] or []
    selector = _selector(rows)
    if facts["flavor"] == "classic" or not selector:
        return {}, PLACEMENT_ADOPTED.passed("No workload of the platform is sent to nodes of your own choice.")
    placed = [row for row in rows if _is_placed(row, selector)]
    # The name of an ingress row has that of its IngressController.
    parts = list(dict.fromkeys(row["name"] if row["component"] == "ingress" else row["component"] for row in placed))
    whole = [part for part in parts if _needs_no_change(run, part, selector)]
    if rest := [part for part in parts if part not in whole]:
        remedy = "A run would move all of it. To have that done, add it to infra_nodes_components."
        check = PLACEMENT_ADOPTED.warned(f"Only partly on the infra nodes, and left out: {listing(rest)}.", remedy)
    else:
        check = PLACEMENT_ADOPTED.passed(f"On the infra nodes: {listing(whole, 10)}.")
    return _variables(whole, selector), check


def _selector(rows: list[Json]) -> dict[str, str]:
    """The infra label if anything selects it, or else the selector that is used most."""
    selectors = [{key: row["node_selector"][key] for key in row["node_selector"].keys() - _USUAL} for row in rows]
    selectors = [{INFRA: each[INFRA]} for each in selectors if INFRA in each] or list(filter(None, selectors))
    counts = Counter(tuple(sorted(selector.items())) for selector in selectors)
    return dict(counts.most_common(1)[0][0]) if counts else {}


def _is_placed(row: Json, selector: dict[str, str]) -> bool:
    """DNS runs on every node, so it has only tolerations."""
    if row["component"] == "dns":
        return bool(row["tolerations"])
    return bool(selector.items() <= row["node_selector"].items())


def _needs_no_change(run: Run, part: str, selector: dict[str, str]) -> bool:
    component, _, controller = part.partition("/")
    options = {"state": "present", "components": [component], "node_selector": selector, "planned_nodepools": []}
    params = run.params | options | {"ingress_controllers": [controller] if controller else None, "skip_checks": []}
    plan = plan_placement(replace(run, params=params, check_mode=True, writable=False))
    return not plan.changes and all(check.status != "fail" for check in plan.checks)


def _variables(parts: list[str], selector: dict[str, str]) -> Json:
    components = list(dict.fromkeys(part.partition("/")[0] for part in parts))
    controllers = [part.partition("/")[2] for part in parts if "/" in part]
    if components in ([], ["dns"]):
        return {}
    variables: Json = {"infra_nodes_state": "present", "infra_nodes_create_pools": False}
    variables["infra_nodes_components"] = components
    if controllers not in ([], ["default"]):
        variables["infra_nodes_ingress_controllers"] = controllers
    if selector != {INFRA: ""}:
        variables["infra_nodes_node_selector"] = selector
    return variables
