# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The objects through which OpenShift's operators are told where to run their workloads."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from functools import lru_cache

from .._clients.kube import CONFIG_MAPS, Resource
from .._core.dicts import Json, dig, put
from .._kube_objects.nodes import ROLE_PREFIX
from .._kube_objects.workloads import Workload
from . import go_yaml, yaml_edit
from .fields import PlacementField

COMPONENTS = ("monitoring", "user_workload_monitoring", "ingress", "registry", "dns")
CONFIG_KEY = "config.yaml"
INGRESS_CONTROLLERS = Resource("ingresscontrollers", "operator.openshift.io", namespace="openshift-ingress-operator")

_read_text = lru_cache(maxsize=8)(go_yaml.read)


@dataclass(frozen=True)
class Target:
    """Its settings are its `spec` or, in a ConfigMap, the YAML text of one key."""

    component: str
    kind: str
    resource: Resource
    name: str
    operator: str
    slots: tuple[PlacementField, ...]

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"

    @property
    def label(self) -> str:
        return f"ingress/{self.name}" if self.component == "ingress" else self.component

    @property
    def embedded(self) -> bool:
        return self.kind == "ConfigMap"

    def settings(self, live: Json | None) -> Json:
        """A copy. It raises `Unreadable` for what the operator could not read either."""
        found = _read_text(dig(live, "data", CONFIG_KEY) or "") if self.embedded else dig(live, "spec")
        for slot in self.slots:
            slot.validate(found or {})
        return copy.deepcopy(found or {})

    def holding(self, live: Json | None, settings: Json) -> Json:
        """The object with other settings."""
        wanted: Json = copy.deepcopy(live or {"apiVersion": "v1", "kind": self.kind, "metadata": {"name": self.name}})
        if self.embedded:
            put(wanted, ("data", CONFIG_KEY), yaml_edit.rewrite(dig(live, "data", CONFIG_KEY) or "", settings))
        else:
            wanted["spec"] = settings
        return wanted


def _monitoring(component: str, namespace: str, name: str, keys: dict[str, str]) -> Target:
    """`keys` gives the kind and the names of the workloads that follow each key."""
    slots = []
    for key, words in keys.items():
        kind, *names = words.split()
        workloads = tuple(Workload(namespace, kind, each) for each in names)
        slots.append(PlacementField(f"{component}/{key}", (key, "nodeSelector"), (key, "tolerations"), workloads))
    return Target(component, "ConfigMap", CONFIG_MAPS.within(namespace), name, "monitoring", tuple(slots))


def ingress(name: str) -> Target:
    router = Workload("openshift-ingress", "Deployment", f"router-{name}")
    selector, tolerations = ("nodePlacement", "nodeSelector", "matchLabels"), ("nodePlacement", "tolerations")
    slot = PlacementField(f"ingress/{name}", selector, tolerations, (router,))
    return Target("ingress", "IngressController", INGRESS_CONTROLLERS, name, "ingress", (slot,))


MONITORING = _monitoring(
    "monitoring",
    "openshift-monitoring",
    "cluster-monitoring-config",
    {
        "prometheusOperator": "Deployment prometheus-operator prometheus-operator-admission-webhook",
        "prometheusK8s": "StatefulSet prometheus-k8s",
        "alertmanagerMain": "StatefulSet alertmanager-main",
        "thanosQuerier": "Deployment thanos-querier",
        "metricsServer": "Deployment metrics-server",
        "k8sPrometheusAdapter": "Deployment prometheus-adapter",
        "monitoringPlugin": "Deployment monitoring-plugin",
        "kubeStateMetrics": "Deployment kube-state-metrics",
        "openshiftStateMetrics": "Deployment openshift-state-metrics",
        "telemeterClient": "Deployment telemeter-client",
    },
)
USER_WORKLOADS = _monitoring(
    "user_workload_monitoring",
    "openshift-user-workload-monitoring",
    "user-workload-monitoring-config",
    {
        "prometheusOperator": "Deployment prometheus-operator",
        "prometheus": "StatefulSet prometheus-user-workload",
        "thanosRuler": "StatefulSet thanos-ruler-user-workload",
        "alertmanager": "StatefulSet alertmanager-user-workload",
    },
)
_REGISTRY_PODS = Workload("openshift-image-registry", "Deployment", "image-registry")
REGISTRY = Target(
    "registry",
    "image registry Config",
    Resource("configs", "imageregistry.operator.openshift.io"),
    "cluster",
    "image-registry",
    (PlacementField("registry", ("nodeSelector",), ("tolerations",), (_REGISTRY_PODS,)),),
)
DNS_PODS = Workload("openshift-dns", "DaemonSet", "dns-default")
# No selector, which would take DNS off the workers. A list of tolerations replaces the default, so that is kept in it.
_MASTER = {"key": f"{ROLE_PREFIX}master", "operator": "Exists"}
DNS = Target(
    "dns",
    "DNS",
    Resource("dnses", "operator.openshift.io"),
    "default",
    "dns",
    (PlacementField("dns", (), ("nodePlacement", "tolerations"), (DNS_PODS,), (_MASTER,)),),
)
