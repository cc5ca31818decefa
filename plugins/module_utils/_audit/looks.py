# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Every look that applies to one cluster, with one sign-in and no read made twice."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypedDict

from .._boundary.proof import prove_boundary
from .._clusters.listing import list_clusters
from .._clusters.node_trace import trace_nodes
from .._core.checks import Check, Rule, distinct
from .._core.dicts import Json
from .._core.errors import InputError
from .._core.mode import Mode
from .._core.run import Run
from .._core.runner import attempt, looking, severity
from .._hypershift.private_link.status import look_at_private_link
from .._nodepools.listing import list_pools
from .._placement.audit import audit_placement

CLUSTER_NAMED = Rule("cluster_named", "An audited host names a cluster: it has a provider or a kubeconfig.")
LOOK_ENDED = Rule("look_ended", "Each look of `audit_info` came to its end.")

# The audit applies query and fail_on to all of its looks together.
_LOOK_OPTIONS = {"query": None, "fail_on": "never", "wait": False}


class AuditInfoOptions(TypedDict):
    provider: str | None
    cluster: str | None
    placement: bool


@dataclass(frozen=True)
class Look:
    module: str
    title: str
    look: Callable[[Run], tuple[Json, list[Check]]]


CLUSTER = Look("cluster_info", "Show the cluster", list_clusters)
BOUNDARY = Look("boundary_info", "Look for the control plane", prove_boundary)
POOLS = Look("nodepool_info", "List the pools", list_pools)
NODES = Look("node_trace_info", "Trace each node to its pool and its VM", trace_nodes)
PRIVATE_PATH = Look("private_link_info", "Show the private path", look_at_private_link)
PLACEMENT = Look("infra_placement_info", "Audit the placement", audit_placement)


def audit_cluster(run: Run) -> tuple[Json, list[Check]]:
    results = list(_looks(replace(run, params=run.params | _LOOK_OPTIONS, shared={})))
    if not results:
        remedy = "Put it in the group of its provider, or give it openshift_kubeconfig. Or leave it out with --limit."
        return {"looks": []}, [CLUSTER_NAMED.warned("This host names no cluster, so nothing was audited.", remedy)]
    checks = [Check(**check) for result in results for check in result.get("checks", [])]
    checks += [Check(LOOK_ENDED.id, severity(result), result["msg"]) for result in results if "failure" in result]
    return {"looks": results}, distinct(checks)


def _looks(run: Run) -> Iterator[Json]:
    """One look that fails does not stop the others."""
    options = run.options(AuditInfoOptions)
    wants_placement = options["placement"]
    if options["provider"]:
        if not (options["cluster"] or "").strip():
            raise InputError("provider was given without cluster", "Give both, or neither.")
        found = _take(CLUSTER, replace(run, params=run.params | {"port_forward": False}))
        yield found
        for cluster in found.get("clusters", []):
            yield from (_take(look, run) for look in _at_provider(cluster))
            wants_placement = wants_placement or cluster["provider"] == "rosa"
    elif run.given_options(("kubeconfig", "kubeconfig_content", "host")):
        wants_placement = True
    if wants_placement:
        yield _take(PLACEMENT, run)


def _at_provider(cluster: Json) -> Iterator[Look]:
    if cluster.get("hosted", True):
        yield BOUNDARY
    yield POOLS
    yield NODES
    if cluster.get("platform") == "Azure" and cluster.get("endpoint_access") != "Public":
        yield PRIVATE_PATH


def _take(look: Look, run: Run) -> Json:
    result: Json = {"module": look.module, "title": look.title}
    attempt(looking(look.look), run, Mode.LOOK, result)
    return result
