"""What makes a Kubernetes cluster look like a hosted or a standalone OpenShift from within."""

from __future__ import annotations

from dataclasses import dataclass

from .. import Json
from ..kubernetes.api import Api
from ..kubernetes.cluster import Cluster
from ..kubernetes.machines import static_pod
from . import crds
from .updates import condition, history_entry, status_of

CONFIG = "/apis/config.openshift.io/v1"
ETCDS = "/apis/operator.openshift.io/v1/etcds"
MACHINE_CONFIG_POOLS = "/apis/machineconfiguration.openshift.io/v1/machineconfigpools"
_STANDALONE_KINDS = (
    *(f"{plural}.machineconfiguration.openshift.io" for plural in ("machineconfigs", "machineconfigpools")),
    "etcds.operator.openshift.io",
)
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
    return [condition(kind, state, reason, message) for kind, state in states.items()]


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
        kinds += ["apirequestcounts.apiserver.openshift.io", *(() if self.hosted else _STANDALONE_KINDS)]
        crds.install(api, kinds, self.cluster.context.upstream)
        create_namespaces(api, *CONTROL_PLANE)
        api.create(f"{CONFIG}/infrastructures", config_object("Infrastructure", "cluster", {}, self._infrastructure()))
        spec = {"clusterID": self.cluster.uuid} | ({} if self.hosted else {"channel": self._channel})
        api.create(f"{CONFIG}/clusterversions", config_object("ClusterVersion", "version", spec, self.release()))
        status = {"conditions": conditions(), "versions": [{"name": "operator", "version": self.version}]}
        for name in _OPERATORS + (() if self.hosted else ("etcd", "machine-config")):
            api.create(f"{CONFIG}/clusteroperators", config_object("ClusterOperator", name, {}, status))
        if self.hosted:
            agent = daemon_set("konnectivity-agent", [{"operator": "Exists"}])
            api.create("/apis/apps/v1/namespaces/kube-system/daemonsets", agent)
        else:
            _install_standalone(api)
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
        """A hosted cluster has no channel."""
        return status_of([history_entry(self.version, completed=True)], None if self.hosted else self._channel)

    @property
    def _channel(self) -> str:
        return f"stable-{self.version.rpartition('.')[0]}"


def _install_standalone(api: Api) -> None:
    """What the operators of etcd and of the machines' configuration report."""
    members = [
        condition("EtcdMembersAvailable", True, "EtcdQuorate", "3 members are available"),
        condition("EtcdMembersDegraded", False),
    ]
    etcd = {"apiVersion": "operator.openshift.io/v1", "kind": "Etcd", "metadata": {"name": "cluster"}}
    api.create(ETCDS, etcd | {"spec": {"managementState": "Managed"}, "status": {"conditions": members}})
    for role in ("master", "worker"):
        size = len(api.items(f"/api/v1/nodes?labelSelector=node-role.kubernetes.io/{role}"))
        states = [condition("Updated", True), condition("Updating", False), condition("Degraded", False)]
        status = {"machineCount": size, "updatedMachineCount": size, "readyMachineCount": size, "conditions": states}
        pool = {"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigPool"}
        labels = {"operator.machineconfiguration.openshift.io/required-for-upgrade": ""} if role == "master" else {}
        spec = {"nodeSelector": {"matchLabels": {f"node-role.kubernetes.io/{role}": ""}}}
        api.create(
            MACHINE_CONFIG_POOLS, pool | {"metadata": {"name": role, "labels": labels}, "spec": spec, "status": status}
        )
