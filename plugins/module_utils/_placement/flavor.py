# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What kind of OpenShift a cluster is, as it says itself."""

from __future__ import annotations

from .._clients.kube import CLUSTER_VERSIONS, INFRASTRUCTURES
from .._clients.kube_watch import View
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import ApiError
from .._core.versions import Version
from .._kube_objects.nodes import labels_of
from .._kube_objects.owners import HIVE_LABEL
from .targets import MONITORING

CLUSTER_FLAVOR = Rule("cluster_flavor", "It is known who places the platform's workloads: you, or on Classic Red Hat.")

WHY_NOT_CLASSIC = (
    "On ROSA Classic and OpenShift Dedicated, Red Hat runs the infra nodes and places the platform's workloads, "
    "and Hive would undo an edit within two hours."
)


def flavor_of(view: View) -> str:
    """`hcp`, `classic` or `standalone`."""
    infrastructure = _required(view.get(INFRASTRUCTURES, "cluster"), "Infrastructure", view)
    if dig(infrastructure, "status", "controlPlaneTopology") == "External":
        return "hcp"
    if is_run_by_red_hat(infrastructure):
        return "classic"
    synced = labels_of(view.get(MONITORING.resource, MONITORING.name) or {}).get(HIVE_LABEL) == "true"
    return "classic" if synced else "standalone"


def is_run_by_red_hat(infrastructure: Json) -> bool:
    tags = dig(infrastructure, "status", "platformStatus", "aws", "resourceTags") or []
    return any(tag["key"] == "red-hat-clustertype" and tag["value"] in ("rosa", "osd") for tag in tags)


def flavor_check(flavor: str) -> Check:
    summary = {
        "hcp": "The control plane is hosted. Such a cluster has no infra nodes until you add them.",
        "classic": WHY_NOT_CLASSIC,
        "standalone": "The cluster runs its own control plane, and its placement is yours to set.",
    }
    return CLUSTER_FLAVOR.passed(summary[flavor], flavor=flavor)


def versions_of(view: View) -> list[Version]:
    """The release that the cluster is at or going to, and before it any that an upgrade has not yet replaced."""
    status = _required(view.get(CLUSTER_VERSIONS, "version"), "ClusterVersion", view).get("status") or {}
    versions = [dig(status, "desired", "version")]
    for entry in status.get("history") or []:
        versions.append(entry.get("version"))
        if entry["state"] == "Completed":
            break
    return [Version.of(version) for version in dict.fromkeys(versions)]


def _required(found: Json | None, kind: str, view: View) -> Json:
    if found is None:
        cause = f"The cluster at {view.kube.server} has no {kind} object, so it is not OpenShift 4"
        raise ApiError(cause, "Check the kubeconfig and its context.", code="not_openshift")
    return found
