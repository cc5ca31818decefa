"""The DaemonSets of the other operators, none of which has a setting for its tolerations."""

from __future__ import annotations

from .. import Json
from ..context import Context
from ..kubernetes.api import Api
from .operator import LINUX, Operator, workload

_ANY: list[Json] = [{"operator": "Exists"}]
_EVERYWHERE = {
    "openshift-ovn-kubernetes/ovnkube-node": _ANY,
    "openshift-multus/multus": _ANY,
    "openshift-cluster-csi-drivers/aws-ebs-csi-driver-node": _ANY,
    "openshift-dns/node-resolver": _ANY,
    "openshift-monitoring/node-exporter": _ANY,
    "openshift-insights/insights-runtime-extractor": [],
    "openshift-ingress-canary/ingress-canary": [{"key": "node-role.kubernetes.io/infra", "operator": "Exists"}],
}
_CLASSIC = {"openshift-machine-config-operator/machine-config-daemon": _ANY}


class NodeAgents(Operator):
    name = "network"
    watches = ("/apis/apps/v1/daemonsets",)

    def __init__(self, context: Context, api: Api, *, hosted: bool) -> None:
        super().__init__(context, api)
        self._agents = {
            tuple(path.split("/")): each for path, each in (_EVERYWHERE | ({} if hosted else _CLASSIC)).items()
        }
        self.namespaces = {namespace for namespace, _ in self._agents}

    def reconcile(self) -> bool:
        results = [
            self.apply(
                namespace, workload("DaemonSet", name, {"app": name}, {"nodeSelector": LINUX, "tolerations": each})
            )
            for (namespace, name), each in self._agents.items()
        ]
        return all(results)
