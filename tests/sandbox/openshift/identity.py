"""What makes a Kubernetes cluster look like a hosted or a standalone OpenShift from within."""

from __future__ import annotations

from dataclasses import dataclass

from .. import Json
from ..kubernetes.api import Api, timestamp
from ..kubernetes.cluster import Cluster
from ..kubernetes.machines import static_pod
from . import crds

CONFIG = "/apis/config.openshift.io/v1"
CONTROL_PLANE = {
    "openshift-etcd": "etcd",
    "openshift-kube-apiserver": "kube-apiserver",
    "openshift-kube-controller-manager": "kube-controller-manager",
    "openshift-kube-scheduler": "kube-scheduler",
    "openshift-apiserver": "openshift-apiserver",
}
_OPERATORS = (
    *("console", "dns", "image-registry", "ingress", "monitoring", "network", "storage"),
    *("kube-apiserver", "kube-controller-manager", "kube-scheduler", "openshift-apiserver"),
    *("openshift-controller-manager", "operator-lifecycle-manager-packageserver"),
)


def config_object(kind: str, name: str, spec: Json, status: Json) -> Json:
    return {
        "apiVersion": "config.openshift.io/v1",
        "kind": kind,
        "metadata": {"name": name},
        "spec": spec,
        "status": status,
    }


def conditions(reason: str = "AsExpected", message: str = "", **states: bool) -> list[Json]:
    states = {"Available": True, "Progressing": False, "Degraded": False} | states
    common = {"reason": reason, "message": message, "lastTransitionTime": timestamp()}
    return [{"type": kind, "status": str(state), **common} for kind, state in states.items()]


def create_namespaces(api: Api, *names: str) -> None:
    for name in names:
        api.create("/api/v1/namespaces", {"metadata": {"name": name}})


def daemon_set(name: str, tolerations: list[Json]) -> Json:
    pod = {"tolerations": tolerations, "containers": [{"name": name, "image": name}]}
    template = {"metadata": {"labels": {"app": name}}, "spec": pod}
    return {"metadata": {"name": name}, "spec": {"selector": {"matchLabels": {"app": name}}, "template": template}}


@dataclass(frozen=True)
class Identity:
    cluster: Cluster
    version: str
    platform: Json
    hosted: bool
    infra_id: str = ""

    def install(self, api: Api) -> None:
        kinds = [
            f"{plural}.config.openshift.io" for plural in ("infrastructures", "clusterversions", "clusteroperators")
        ]
        kinds += [] if self.hosted else ["machineconfigs.machineconfiguration.openshift.io"]
        crds.install(api, kinds, self.cluster.context.upstream)
        create_namespaces(api, *CONTROL_PLANE)
        api.create(f"{CONFIG}/infrastructures", config_object("Infrastructure", "cluster", {}, self._infrastructure()))
        spec = {"clusterID": self.cluster.uuid}
        api.create(f"{CONFIG}/clusterversions", config_object("ClusterVersion", "version", spec, self.release()))
        for name in _OPERATORS + (() if self.hosted else ("etcd", "machine-config")):
            api.create(
                f"{CONFIG}/clusteroperators", config_object("ClusterOperator", name, {}, {"conditions": conditions()})
            )
        if self.hosted:
            agent = daemon_set("konnectivity-agent", [{"operator": "Exists"}])
            api.create("/apis/apps/v1/namespaces/kube-system/daemonsets", agent)
        for master in api.items("/api/v1/nodes?labelSelector=node-role.kubernetes.io/master"):
            for namespace, program in CONTROL_PLANE.items():
                api.create(
                    f"/api/v1/namespaces/{namespace}/pods", static_pod(program, master["metadata"]["name"], program)
                )

    def _infrastructure(self) -> Json:
        return {
            "infrastructureName": self.infra_id or self.cluster.name,
            "apiServerURL": self.cluster.url,
            "controlPlaneTopology": "External" if self.hosted else "HighlyAvailable",
            "infrastructureTopology": "HighlyAvailable",
            "platformStatus": self.platform,
        }

    def release(self) -> Json:
        return {
            "desired": {"version": self.version, "image": "release"},
            "availableUpdates": [],
            "observedGeneration": 1,
            "versionHash": "-",
            "conditions": conditions(),
        }
