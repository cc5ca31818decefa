# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a hub's ManagedCluster says about itself."""

from __future__ import annotations

from .._core.dicts import Json, condition, dig
from .nodes import labels_of, name_of


def claim(cluster: Json, name: str) -> str | None:
    claims = dig(cluster, "status", "clusterClaims") or []
    return next((entry.get("value") for entry in claims if entry.get("name") == name), None)


def may_be_openshift(cluster: Json) -> bool:
    """Until its agent has reported, a cluster's vendor is not known."""
    if claim(cluster, "id.openshift.io"):
        return True
    return labels_of(cluster).get("vendor", "auto-detect").lower() in ("openshift", "auto-detect")


def describe(cluster: Json) -> Json:
    """With the keys that a provider's cluster has, so that one filter serves a whole fleet."""
    labels, available = labels_of(cluster), condition(cluster, "ManagedClusterConditionAvailable").get("status")
    addresses = [entry.get("url") for entry in dig(cluster, "spec", "managedClusterClientConfigs") or []]
    state = {"True": "succeeded", None: "creating"}.get(available, "failed")
    topology = claim(cluster, "controlplanetopology.openshift.io")
    return {
        "name": name_of(cluster),
        "provider": None,
        "id": claim(cluster, "id.openshift.io") or cluster["metadata"]["uid"],
        "state": "deleting" if cluster["metadata"].get("deletionTimestamp") else state,
        "version": claim(cluster, "version.openshift.io") or "",
        "channel_group": None,
        "region": claim(cluster, "region.open-cluster-management.io"),
        "api_url": claim(cluster, "apiserverurl.openshift.io") or next(iter(addresses), None),
        "console_url": claim(cluster, "consoleurl.cluster.open-cluster-management.io"),
        "private": None,
        "hosted": topology == "External" if topology else None,
        "product": claim(cluster, "product.open-cluster-management.io"),
        "platform": claim(cluster, "platform.open-cluster-management.io"),
        "cluster_set": labels.get("cluster.open-cluster-management.io/clusterset"),
        "labels": labels,
    }
