"""The DNS operator."""

from __future__ import annotations

from .operator import LINUX, Operator, workload, workload_path

DNSES = "/apis/operator.openshift.io/v1/dnses"
MASTER = {"key": "node-role.kubernetes.io/master", "operator": "Exists"}


class Dns(Operator):
    name = "dns"
    watches = (DNSES, workload_path("DaemonSet", "openshift-dns"))

    def reconcile(self) -> bool:
        spec = self.api.get(f"{DNSES}/default").get("spec", {})
        if spec.get("managementState") == "Unmanaged":
            return True
        placement = spec.get("nodePlacement", {})
        pod = {
            "nodeSelector": placement.get("nodeSelector") or LINUX,
            "tolerations": placement.get("tolerations") or [MASTER],
        }
        labels = {"dns.operator.openshift.io/daemonset-dns": "default"}
        strategy = {"rollingUpdate": {"maxSurge": "10%", "maxUnavailable": 0}}
        done = self.apply(
            "openshift-dns", workload("DaemonSet", "dns-default", labels, pod, "60m 110Mi", updateStrategy=strategy)
        )
        self.report("AsExpected" if done else "Reconciling", Progressing=not done)
        return done
