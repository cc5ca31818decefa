"""The image registry's operator."""

from __future__ import annotations

from .operator import LINUX, Operator, apart, workload, workload_path

CONFIGS = "/apis/imageregistry.operator.openshift.io/v1/configs"
NAMESPACE = "openshift-image-registry"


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
        }
        strategy = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 1}}
        wanted = workload(
            "Deployment", self.name, labels, pod, "100m 256Mi", replicas=spec["replicas"], strategy=strategy
        )
        done = self.apply(NAMESPACE, wanted)
        self.report("Ready" if done else "DeploymentNotCompleted", Progressing=not done)
        return done
