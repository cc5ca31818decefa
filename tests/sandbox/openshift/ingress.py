"""The ingress operator. It stays healthy while a router is Pending, as the real one does for an hour."""

from __future__ import annotations

from .. import Json
from .operator import LINUX, Operator, apart, digest, workload, workload_path

CONTROLLERS = "/apis/operator.openshift.io/v1/namespaces/openshift-ingress-operator/ingresscontrollers"
_PREFIX = "ingresscontroller.operator.openshift.io"
# The real routers' is 30.
MIN_READY_SECONDS = 3


def controller(name: str, spec: Json) -> Json:
    return {
        "apiVersion": "operator.openshift.io/v1",
        "kind": "IngressController",
        "metadata": {"name": name},
        "spec": spec,
    }


class Ingress(Operator):
    name = "ingress"
    watches = (CONTROLLERS, workload_path("Deployment", "openshift-ingress"))

    def reconcile(self) -> bool:
        wanted = {f"router-{each['metadata']['name']}": each for each in self.api.items(CONTROLLERS)}
        for router in self.api.items(self.watches[1]):
            if router["metadata"]["name"] not in wanted:
                self.api.delete(f"{self.watches[1]}/{router['metadata']['name']}")
        results = [self.apply("openshift-ingress", self._router(name, each)) for name, each in wanted.items()]
        self.report(Progressing=not all(results))
        return all(results)

    def _router(self, name: str, found: Json) -> Json:
        placement = found["spec"].get("nodePlacement", {})
        default = LINUX | {"node-role.kubernetes.io/worker": ""}
        pod = {
            "nodeSelector": _as_labels(placement["nodeSelector"]) if "nodeSelector" in placement else default,
            "tolerations": placement.get("tolerations", []),
            "terminationGracePeriodSeconds": 3600,
        }
        labels = {f"{_PREFIX}/deployment-ingresscontroller": found["metadata"]["name"]}
        hashed = labels | {f"{_PREFIX}/hash": digest(pod)}
        router = workload(
            "Deployment",
            name,
            labels,
            pod | {"affinity": apart(hashed)},
            "100m 256Mi",
            replicas=found["spec"].get("replicas", 2),
            strategy={"rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "50%"}},
            minReadySeconds=int(MIN_READY_SECONDS * self.context.pace),
        )
        router["spec"]["template"]["metadata"] = {"labels": hashed}
        return router


def _as_labels(selector: Json) -> Json:
    """The operator converts an expression that is `In` with one value."""
    terms = [each for each in selector.get("matchExpressions", []) if each["operator"] == "In"]
    converted = {each["key"]: each["values"][0] for each in terms if len(each["values"]) == 1}
    return dict(selector.get("matchLabels", {})) | converted
