"""The image registry's operator."""

from __future__ import annotations

from .. import Json
from .monitoring_config import minor_version
from .operator import LINUX, Operator, apart, workload, workload_path

CONFIGS = "/apis/imageregistry.operator.openshift.io/v1/configs"
NAMESPACE = "openshift-image-registry"
ZONE = "topology.kubernetes.io/zone"


class Registry(Operator):
    name = "image-registry"
    watches = (CONFIGS, workload_path("Deployment", NAMESPACE))

    def reconcile(self) -> bool:
        spec = self.api.get(f"{CONFIGS}/cluster").get("spec", {"managementState": "Removed"})
        if spec["managementState"] == "Removed":
            self.api.delete(workload_path("Deployment", NAMESPACE, self.name))
        if spec["managementState"] != "Managed":
            return True
        labels = {"docker-registry": "default"}
        pod = {
            "nodeSelector": LINUX | spec.get("nodeSelector", {}),
            "tolerations": spec.get("tolerations", []),
            "affinity": spec.get("affinity") or (apart(labels) if spec["replicas"] == 2 else {}),
            "topologySpreadConstraints": self._spread(spec, labels),
        }
        strategy = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 1}}
        wanted = workload(
            "Deployment", self.name, labels, pod, "100m 256Mi", replicas=spec["replicas"], strategy=strategy
        )
        done = self.apply(NAMESPACE, wanted)
        self.report("Ready" if done else "DeploymentNotCompleted", Progressing=not done)
        return done

    def _spread(self, spec: Json, labels: Json) -> list[Json]:
        """Any node selector removes it. Before 4.23 it counts old pods, and the nodes that are tainted or cordoned."""
        if "topologySpreadConstraints" in spec or "nodeSelector" in spec:
            return list(spec.get("topologySpreadConstraints", []))
        keys = ["kubernetes.io/hostname", "node-role.kubernetes.io/worker"]
        if self.api.items(f"/api/v1/nodes?labelSelector={ZONE}"):
            keys.append(ZONE)
        rule: Json = {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": labels}}
        if minor_version(self.api) >= 23:
            rule |= {"matchLabelKeys": ["pod-template-hash"], "nodeTaintsPolicy": "Honor"}
        return [rule | {"topologyKey": key} for key in keys]
