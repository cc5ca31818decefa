# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Every look that applies to one cluster, with one sign-in and no read made twice."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypedDict

from .._boundary.judge import OPERATORS
from .._boundary.proof import prove_boundary
from .._clients.kube_tunnel import NAMING_OPTIONS
from .._clusters.access import CLUSTER_ACCESS, SAME_CLUSTER
from .._clusters.listing import list_clusters
from .._clusters.node_trace import trace_nodes
from .._core.accepted import accept, read_acceptances
from .._core.checks import Check, Rule, Status, distinct
from .._core.dicts import Json
from .._core.errors import InputError
from .._core.mode import Mode
from .._core.run import Run
from .._core.runner import attempt, findings_of, looking, severity
from .._health.look import check_health
from .._hypershift.private_link.status import look_at_private_link
from .._nodepools.health import POOL_HEALTH
from .._nodepools.listing import list_pools
from .._placement.audit import audit_placement
from .._placement.findings import DAEMONSET_COVERAGE, INFRA_NODES

CLUSTER_NAMED = Rule("cluster_named", "An audited host names a cluster: it has a provider or a kubeconfig.")
LOOK_ENDED = Rule("look_ended", "Each group of checks in `audit_info` ran to its end.")

# The audit applies query and fail_on to all of its looks together.
_LOOK_OPTIONS = {"query": None, "fail_on": "never", "wait": False}


class AuditInfoOptions(TypedDict):
    provider: str | None
    cluster: str | None
    placement: bool
    expect_infra_nodes: bool
    health: bool
    accepted: list[Json]


@dataclass(frozen=True)
class Look:
    module: str
    title: str
    look: Callable[[Run], tuple[Json, list[Check]]]


CLUSTER = Look("cluster_info", "Show the cluster", list_clusters)
HEALTH = Look("cluster_health_info", "Check the cluster's health", check_health)
BOUNDARY = Look("boundary_info", "Look for the control plane", prove_boundary)
POOLS = Look("nodepool_info", "List the pools", list_pools)
NODES = Look("node_trace_info", "Trace each node to its pool and its VM", trace_nodes)
PRIVATE_PATH = Look("private_link_info", "Show the private path", look_at_private_link)
PLACEMENT = Look("infra_placement_info", "Audit the placement", audit_placement)


def audit_cluster(run: Run) -> tuple[Json, list[Check]]:
    options = run.options(AuditInfoOptions)
    acceptances = read_acceptances(options["accepted"])
    results = list(_looks(replace(run, params=run.params | _LOOK_OPTIONS, shared={}), options))
    if not results:
        remedy = "Put it in the group of its provider, or give it openshift_kubeconfig. Or leave it out with --limit."
        unnamed = CLUSTER_NAMED.warned("This host names no cluster, so nothing was audited.", remedy)
        return {"looks": []}, [accept(unnamed, acceptances)]
    checks = []
    for result in (each for each in results if "checks" in each):
        own = [accept(Check(**check), acceptances) for check in result["checks"]]
        result.update(findings_of(own))
        checks += own
    checks += [Check(LOOK_ENDED.id, severity(result), result["msg"]) for result in results if "failure" in result]
    return {"looks": results}, distinct(checks)


def _looks(run: Run, options: AuditInfoOptions) -> Iterator[Json]:
    """One look that fails does not stop the others. Those that would only repeat a lack of access are left out."""
    if options["provider"]:
        if not (options["cluster"] or "").strip():
            raise InputError("provider was given without cluster", "Give both, or neither.")
        found = _take(CLUSTER, replace(run, params=run.params | {"port_forward": False}))
        yield found
        for cluster in found.get("clusters", []):
            yield from _at_provider(run, options, cluster)
    elif options["placement"] or run.given_options(NAMING_OPTIONS):
        if options["health"]:
            yield (health := _take(HEALTH, run))
            if not _had_access(health):
                return
        yield _placement(run, options)


def _at_provider(run: Run, options: AuditInfoOptions, cluster: Json) -> Iterator[Json]:
    pools, nodes = _take(POOLS, run), _take(NODES, run)
    is_inside = _had_access(nodes)
    if not is_inside:
        pools = _without(pools, "unknown", {POOL_HEALTH.id})
    if is_inside and options["health"]:
        yield _take(HEALTH, run)
    if is_inside and cluster.get("hosted", True):
        yield _boundary(run, options)
    yield from (pools, nodes)
    if cluster.get("platform") == "Azure" and cluster.get("endpoint_access") != "Public":
        yield _take(PRIVATE_PATH, run)
    if is_inside and (options["placement"] or cluster["provider"] == "rosa"):
        yield _placement(run, options)


def _had_access(result: Json) -> bool:
    own = [check for check in result.get("checks", []) if check["id"] in (CLUSTER_ACCESS.id, SAME_CLUSTER.id)]
    return all(check["status"] == "pass" for check in own)


def _boundary(run: Run, options: AuditInfoOptions) -> Json:
    """The health checks say more of an operator that is ill, and know when that is normal."""
    result = _take(BOUNDARY, run)
    return _without(result, "warn", {OPERATORS.id}) if options["health"] else result


def _placement(run: Run, options: AuditInfoOptions) -> Json:
    result = _take(PLACEMENT, run)
    if result.get("infra_nodes") == [] and not options["expect_infra_nodes"]:
        return _without(result, "warn", {INFRA_NODES.id, DAEMONSET_COVERAGE.id})
    return result


def _without(result: Json, status: Status, ids: set[str]) -> Json:
    kept = [check for check in result.get("checks", []) if not (check["id"] in ids and check["status"] == status)]
    return result | {"checks": kept}


def _take(look: Look, run: Run) -> Json:
    result: Json = {"module": look.module, "title": look.title}
    attempt(looking(look.look), run, Mode.LOOK, result)
    return result
