# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The clusters at a provider."""

from __future__ import annotations

from dataclasses import asdict

from .._clients.kube import NODES, Kube
from .._clients.kube_tunnel import TunnelOptions, target_of
from .._core.checks import Check
from .._core.dicts import Json
from .._core.run import Run
from .._core.text import count
from .._providers.base import Provider
from .._providers.model import Cluster
from .._providers.registry import provider_of
from .._providers.rules import CLUSTER_STATE
from .access import CLUSTER_ACCESS


def list_clusters(run: Run) -> tuple[Json, list[Check]]:
    provider = provider_of(run)
    clusters = [provider.cluster] if provider.cluster_name else provider.clusters()
    clusters.sort(key=lambda cluster: cluster.name)
    checks = [state_check(provider, cluster) for cluster in clusters]
    if run.options(TunnelOptions)["port_forward"] and provider.cluster_name:
        checks.append(CLUSTER_ACCESS.read(_answers, run))
    return {"clusters": [describe(cluster) for cluster in clusters]}, checks


def _answers(run: Run) -> Check:
    nodes = Kube(run, target_of(run)).items(NODES)
    return CLUSTER_ACCESS.passed(f"Through the management cluster, the API lists {count(len(nodes), 'node')}.")


def state_check(provider: Provider, cluster: Cluster) -> Check:
    """Pools can be changed while a cluster is updating or has failed, but not while it is created or deleted."""
    if provider.run.planned_cluster:
        return CLUSTER_STATE.deferred("The cluster does not exist yet. An earlier step creates it.")
    if cluster.state != "deleting" and (unmet := cluster.details.get("unmet_requirements")):
        judge = CLUSTER_STATE.failed if cluster.state == "creating" else CLUSTER_STATE.warned
        return judge(
            f"Cluster {cluster.name} ({cluster.state}) does not meet the service's requirements: "
            f"{'; '.join(line.rstrip('.') for line in unmet)}.",
            "Correct that in your subscription. The service notices it by itself.",
        )
    if cluster.state == "succeeded":
        return CLUSTER_STATE.passed(f"{cluster.name} is running OpenShift {cluster.version} in {cluster.region}.")
    if cluster.state == "failed":
        return provider.failure_check(cluster)
    judge = CLUSTER_STATE.warned if cluster.state == "updating" else CLUSTER_STATE.failed
    state = cluster.details.get("service_state", cluster.state)
    return judge(f"Cluster {cluster.name} is {state}.", "Wait until that has finished.")


def describe(cluster: Cluster) -> Json:
    fields = asdict(cluster)
    details: Json = fields.pop("details")
    return fields | details
