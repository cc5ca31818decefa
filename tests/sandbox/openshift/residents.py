"""One of each kind of platform pod that makes a drain awkward. Kubernetes' own controllers keep all but one running."""

from __future__ import annotations

from datetime import UTC, datetime

from .. import Json
from ..kubernetes.api import Api, eventually
from ..kubernetes.cluster import Cluster
from ..kubernetes.kubelets import ENDS_IN, RUNS_FOR, serves
from . import thanos
from .identity import create_namespaces
from .operator import LINUX, apart, scratch, workload, workload_path

INGRESS, REGISTRY, MONITORING = "openshift-ingress", "openshift-image-registry", "openshift-monitoring"
MARKETPLACE = "openshift-marketplace"
ROUTER_LABELS = {"ingresscontroller.operator.openshift.io/deployment-ingresscontroller": "default"}
_REGISTRY_LABELS = {"docker-registry": "default"}
_PROMETHEUS_LABELS = {"app.kubernetes.io/name": "prometheus-k8s"}
_WORKER, _ZONE = "node-role.kubernetes.io/worker", "topology.kubernetes.io/zone"
_CATALOG = "site-operators"
# Each namespace's PodDisruptionBudget: its name, its pods' labels and its limit.
_BUDGETS: dict[str, tuple[str, Json, Json]] = {
    INGRESS: ("router-default", ROUTER_LABELS, {"maxUnavailable": "50%"}),
    REGISTRY: ("image-registry", _REGISTRY_LABELS, {"minAvailable": 1}),
    MONITORING: ("prometheus-k8s", _PROMETHEUS_LABELS, {"minAvailable": 1}),
}


class Residents:
    """With `operated`, the cluster's simulated operators make the routers, the registry and Prometheus."""

    def __init__(self, cluster: Cluster, *, hosted: bool, operated: bool = False) -> None:
        self._cluster, self._hosted, self._operated = cluster, hosted, operated

    def install(self, api: Api) -> None:
        create_namespaces(api, *_BUDGETS, MARKETPLACE)
        for namespace, (name, labels, limit) in _BUDGETS.items():
            budget = {"metadata": {"name": name}, "spec": {"selector": {"matchLabels": labels}, **limit}}
            api.create(_budgets(namespace), budget)
        api.create(f"/apis/batch/v1/namespaces/{REGISTRY}/cronjobs", _pruner())
        if self._hosted:
            api.create(workload_path("Deployment", "kube-system"), _connection_checker())
        if not self._operated:
            api.create(workload_path("Deployment", INGRESS), _router())
            api.create(workload_path("Deployment", REGISTRY), _registry(zonal=self._hosted))
            api.create(workload_path("StatefulSet", MONITORING), _prometheus())
            api.create(
                workload_path("Deployment", MONITORING), _pair("Deployment", thanos.NAME, thanos.LABELS, {}, "15m 87Mi")
            )
        thanos.Thanos(self._cluster, api)
        self._cluster.context.repeat(lambda: _serve_catalog(api))

    def settle(self, api: Api) -> None:
        """Wait until Thanos Querier and each budget have both their pods, if there are two nodes for them."""
        if sum(group.ready for group in self._cluster.fleet.groups if not group.taints) >= 2:
            eventually(lambda: all(_whole(api, each) for each in _BUDGETS), f"the pods of {self._cluster.name}")
            eventually(lambda: _serving(api, MONITORING, thanos.LABELS) >= 2, f"the alerts of {self._cluster.name}")


def _budgets(namespace: str) -> str:
    return f"/apis/policy/v1/namespaces/{namespace}/poddisruptionbudgets"


def _whole(api: Api, namespace: str) -> bool:
    name, labels, _ = _BUDGETS[namespace]
    if _serving(api, namespace, labels) < 2:
        return False
    return bool(api.get(f"{_budgets(namespace)}/{name}")["status"]["disruptionsAllowed"])


def _serving(api: Api, namespace: str, labels: Json) -> int:
    selector = ",".join(f"{key}={value}" for key, value in labels.items())
    return sum(map(serves, api.items(f"/api/v1/namespaces/{namespace}/pods?labelSelector={selector}")))


def _pair(kind: str, name: str, labels: Json, pod: Json, requests: str) -> Json:
    common = {"nodeSelector": LINUX, "affinity": apart(labels), "priorityClassName": "system-cluster-critical"}
    return workload(kind, name, labels, common | pod, requests, replicas=2)


def _router() -> Json:
    pod = {"nodeSelector": LINUX | {_WORKER: ""}, "terminationGracePeriodSeconds": 3600}
    router = _pair("Deployment", "router-default", ROUTER_LABELS, pod, "100m 256Mi")
    router["spec"]["template"]["metadata"]["annotations"] = {ENDS_IN: "4"}
    return router


def _registry(*, zonal: bool) -> Json:
    """Its spread counts cordoned and tainted nodes."""
    spread = {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": _REGISTRY_LABELS}}
    keys = ["kubernetes.io/hostname", _WORKER, *([_ZONE] if zonal else [])]
    pod = {
        "topologySpreadConstraints": [spread | {"topologyKey": key} for key in keys],
        "volumes": scratch("ca-trust-extracted"),
    }
    return _pair("Deployment", "image-registry", _REGISTRY_LABELS, pod, "100m 256Mi")


def _prometheus() -> Json:
    pod = {"volumes": scratch("config-out", "prometheus-k8s-db")}
    prometheus = _pair("StatefulSet", "prometheus-k8s", _PROMETHEUS_LABELS, pod, "75m 1100Mi")
    prometheus["spec"]["podManagementPolicy"] = "Parallel"
    return prometheus


def _connection_checker() -> Json:
    """It tolerates the cordon."""
    name = "kas-connection-checker"
    pod = {"tolerations": [{"operator": "Exists", "effect": "NoSchedule"}], "priorityClassName": "system-node-critical"}
    return workload("Deployment", name, {"app": name}, pod, "5m 10Mi", replicas=3)


def _pruner() -> Json:
    pod = {"restartPolicy": "Never", "containers": [{"name": "image-pruner", "image": "cli"}]}
    job = {"backoffLimit": 0, "template": {"metadata": {"annotations": {RUNS_FOR: "3"}}, "spec": pod}}
    # The real one runs at midnight, which would add a pod to whichever test runs then.
    daily = {"schedule": f"0 {(datetime.now(UTC).hour + 12) % 24} * * *"}
    return {"metadata": {"name": "image-pruner"}, "spec": daily | {"jobTemplate": {"spec": job}}}


def _serve_catalog(api: Api) -> None:
    """As OLM does: a catalog's pod belongs to its CatalogSource, and is made again once it is gone."""
    pods = f"/api/v1/namespaces/{MARKETPLACE}/pods"
    own = f"{pods}?labelSelector=olm.catalogSource={_CATALOG}"
    listed = api.request("GET", own)
    if not listed["items"]:
        api.request("POST", pods, _catalog_pod(api))
    for event, _ in api.watch(own, listed["metadata"]["resourceVersion"]):
        if event == "DELETED":
            api.request("POST", pods, _catalog_pod(api))


def _catalog_pod(api: Api) -> Json:
    """Where the cluster does not serve the owner's kind, the garbage collector leaves the pod alone."""
    kind = {"apiVersion": "operators.coreos.com/v1alpha1", "kind": "CatalogSource"}
    catalogs = f"/apis/{kind['apiVersion']}/namespaces/{MARKETPLACE}/catalogsources"
    catalog = {**kind, "metadata": {"name": _CATALOG}, "spec": {"sourceType": "grpc"}}
    api.request("POST", catalogs, catalog, ignore=(404, 409))
    uid = api.get(f"{catalogs}/{_CATALOG}").get("metadata", {}).get("uid", "unserved")
    metadata = {
        "generateName": f"{_CATALOG}-",
        "labels": {"olm.catalogSource": _CATALOG},
        "annotations": {"cluster-autoscaler.kubernetes.io/safe-to-evict": "true"},
        "ownerReferences": [{**kind, "name": _CATALOG, "uid": uid, "controller": True}],
    }
    containers = [{"name": "registry-server", "image": _CATALOG}]
    return {
        "metadata": metadata,
        "spec": {"containers": containers, "volumes": scratch("utilities", "catalog-content")},
    }
