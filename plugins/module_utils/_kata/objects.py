# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The objects that install OpenShift sandboxed containers."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from .._clients.kube import CONFIG_MAPS, DAEMON_SETS, DEPLOYMENTS, MANAGER, NAMESPACES, PODS, Resource
from .._clusters.kata_operator import NAMESPACE, OLM, PACKAGE, SUBSCRIPTIONS
from .._core.dicts import Json, dig, present
from .._kube_objects.kata import HARD_TAINT
from .._kube_objects.nodes import labels_of, name_of
from .._kube_objects.taints import toleration_for

GROUPS = Resource("operatorgroups", OLM, "v1", NAMESPACE)
VERSIONS = Resource("clusterserviceversions", OLM, "v1alpha1", NAMESPACE)
CATALOGS = Resource("catalogsources", OLM, "v1alpha1", "openshift-marketplace")
CONFIGS = Resource("kataconfigs", "kataconfiguration.openshift.io")
RUNTIME_CLASSES = Resource("runtimeclasses", "node.k8s.io")
OWN_PODS, OWN_DEPLOYMENTS, OWN_DAEMON_SETS = (each.within(NAMESPACE) for each in (PODS, DEPLOYMENTS, DAEMON_SETS))
GATES = CONFIG_MAPS.within(NAMESPACE)

GATES_NAME, MODE_KEY, MODE = "osc-feature-gates", "deploymentMode", "DaemonSet"
INSTALLER = "osc-rpm-install"
STATE_LABEL = "kataconfiguration.openshift.io/kata-ds-rpm-install"
ISOLATED_CLASS = "kata-isolated"
# On a node on which a Kata pod has run. Its value says whether we tainted the node.
PROVEN = "runbook.openshift/kata"
# On an OperatorGroup. Without it, OLM never tries again to pull a bundle that it once could not.
UNPACK_RETRY = {"operatorframework.io/bundle-unpack-min-retry-interval": "5m"}
DEFAULT_CATALOG = "redhat-operators"
OWNER = {"app.kubernetes.io/managed-by": MANAGER}


def is_ours(found: Json | None) -> bool:
    return OWNER.items() <= labels_of(found or {}).items()


@dataclass(frozen=True)
class Part:
    resource: Resource
    kind: str
    name: str
    body: Json
    annotations: Json | None = None

    @property
    def document(self) -> Json:
        version = "/".join(filter(None, (self.resource.group, self.resource.version)))
        metadata = present({"name": self.name, "labels": OWNER, "annotations": self.annotations})
        return {"apiVersion": version, "kind": self.kind, "metadata": metadata, **self.body}


def namespace() -> Part:
    return Part(NAMESPACES, "Namespace", NAMESPACE, {})


def operator_group() -> Part:
    return Part(GROUPS, "OperatorGroup", PACKAGE, {"spec": {"targetNamespaces": [NAMESPACE]}}, UNPACK_RETRY)


def feature_gates() -> Part:
    """A hosted cluster has no MachineConfig, through which the operator installs elsewhere."""
    return Part(GATES, "ConfigMap", GATES_NAME, {"data": {MODE_KEY: MODE}})


def subscription(channel: str, catalog: str) -> Part:
    spec = {"name": PACKAGE, "channel": channel, "source": catalog, "sourceNamespace": CATALOGS.namespace}
    return Part(SUBSCRIPTIONS, "Subscription", PACKAGE, {"spec": spec | {"installPlanApproval": "Automatic"}})


def kata_config(selector: dict[str, str]) -> Part:
    spec = {"kataConfigPoolSelector": {"matchLabels": selector}, "checkNodeEligibility": False, "enablePeerPods": False}
    return Part(CONFIGS, "KataConfig", "kata", {"spec": spec})


def isolated_class(kata: Json | None) -> Part:
    """The operator's own class tolerates nothing, and selects a node before Kata is installed there."""
    selector = (dig(kata, "scheduling", "nodeSelector") or {}) | {STATE_LABEL: "installed"}
    scheduling = {"nodeSelector": selector, "tolerations": [toleration_for(HARD_TAINT)]}
    body = {"handler": "kata", "scheduling": scheduling, "overhead": dig(kata, "overhead")}
    return Part(RUNTIME_CLASSES, "RuntimeClass", ISOLATED_CLASS, present(body))


def probe_name(node: Json) -> str:
    return f"kata-probe-{hashlib.sha256(name_of(node).encode()).hexdigest()[:10]}"


def probe(node: Json, image: str) -> Part:
    container = {
        "name": "probe",
        "image": image,
        "command": ["sleep", "600"],
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    spec = {
        "runtimeClassName": ISOLATED_CLASS,
        "nodeName": name_of(node),
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 1,
        "automountServiceAccountToken": False,
        "containers": [container],
    }
    return Part(OWN_PODS, "Pod", probe_name(node), {"spec": spec})
