"""The Cluster Monitoring Operator."""

from __future__ import annotations

from typing import NamedTuple

from .. import Json
from .identity import CONFIG
from .monitoring_config import NAMESPACES, PLATFORM, USER, Invalid, minor_version, parse
from .operator import LINUX, Operator, apart, scratch, workload, workload_path


class Part(NamedTuple):
    key: str
    kind: str
    name: str
    replicas: int
    requests: str


_PARTS = {
    PLATFORM: [
        Part("prometheusOperator", "Deployment", "prometheus-operator", 1, "6m 165Mi"),
        Part("prometheusOperator", "Deployment", "prometheus-operator-admission-webhook", 2, "5m 30Mi"),
        Part("prometheusK8s", "StatefulSet", "prometheus-k8s", 2, "75m 1100Mi"),
        Part("alertmanagerMain", "StatefulSet", "alertmanager-main", 2, "8m 110Mi"),
        Part("thanosQuerier", "Deployment", "thanos-querier", 2, "15m 87Mi"),
        Part("metricsServer", "Deployment", "metrics-server", 2, "1m 40Mi"),
        Part("k8sPrometheusAdapter", "Deployment", "prometheus-adapter", 2, "1m 40Mi"),
        Part("monitoringPlugin", "Deployment", "monitoring-plugin", 2, "10m 50Mi"),
        Part("kubeStateMetrics", "Deployment", "kube-state-metrics", 1, "4m 110Mi"),
        Part("openshiftStateMetrics", "Deployment", "openshift-state-metrics", 1, "3m 72Mi"),
        Part("telemeterClient", "Deployment", "telemeter-client", 1, "3m 70Mi"),
    ],
    USER: [
        Part("prometheusOperator", "Deployment", "prometheus-operator", 1, "2m 27Mi"),
        Part("prometheus", "StatefulSet", "prometheus-user-workload", 2, "10m 77Mi"),
        Part("thanosRuler", "StatefulSet", "thanos-ruler-user-workload", 2, "3m 48Mi"),
        Part("alertmanager", "StatefulSet", "alertmanager-user-workload", 2, "8m 105Mi"),
    ],
}
_EMPTY_DIRS = {
    "metrics-server": ["audit-log"],
    "kube-state-metrics": ["volume-directive-shadow"],
}


def config_map_path(name: str) -> str:
    return f"/api/v1/namespaces/{NAMESPACES[name]}/configmaps/{name}"


class Monitoring(Operator):
    name = "monitoring"
    watches = (
        f"{CONFIG}/clusterversions",
        *(f"/api/v1/namespaces/{namespace}/configmaps" for namespace in NAMESPACES.values()),
        *(workload_path(kind, each) for each in NAMESPACES.values() for kind in ("Deployment", "StatefulSet")),
    )

    def reconcile(self) -> bool:
        minor, configs = minor_version(self.api), {}
        try:
            configs[PLATFORM] = parse(self.api.get(config_map_path(PLATFORM)), minor, self.context.upstream)
            if configs[PLATFORM].get("enableUserWorkload"):
                self.api.create(config_map_path(USER).rpartition("/")[0], {"metadata": {"name": USER}})
                configs[USER] = parse(self.api.get(config_map_path(USER)), minor, self.context.upstream)
        except Invalid as error:
            self.report(
                "UserWorkloadInvalidConfiguration" if configs else "InvalidConfiguration", str(error), Degraded=True
            )
            return False
        parts = [(name, part) for name in _PARTS for part in _PARTS[name]]
        # The first two have to finish before the others begin, so one stuck pod there stalls everything.
        for batch in (parts[:2], parts[2:]):
            results = [self._render(name, part, configs.get(name), minor) for name, part in batch]
            if not (done := all(results)):
                break
        self.report("RollOutDone" if done else "RollOutInProgress", Progressing=not done)
        return done

    def _render(self, name: str, part: Part, config: Json | None, minor: int) -> bool:
        settings = (config or {}).get(part.key) or {}
        idle = "k8sPrometheusAdapter" if minor >= 16 else "metricsServer"
        if config is None or part.key == idle or not settings.get("enabled", part.key != "alertmanager"):
            self.api.delete(workload_path(part.kind, NAMESPACES[name], part.name))
            return True
        labels = {"app.kubernetes.io/name": part.name}
        pod = {
            "nodeSelector": {key: value or "" for key, value in (settings.get("nodeSelector") or LINUX).items()},
            "tolerations": settings.get("tolerations") or [],
            "volumes": scratch(*_EMPTY_DIRS.get(part.name, [])),
            "priorityClassName": "system-cluster-critical",
            **({"affinity": apart(labels)} if part.replicas > 1 else {}),
        }
        spec: Json = {"replicas": part.replicas}
        if part.kind == "StatefulSet":
            spec["podManagementPolicy"] = "Parallel"
            if claim := settings.get("volumeClaimTemplate"):
                claim_spec = {"accessModes": ["ReadWriteOnce"], **claim["spec"]}
                spec["volumeClaimTemplates"] = [{"metadata": {"name": "db"}, "spec": claim_spec}]
            else:
                pod["volumes"] = scratch(f"{part.name}-{'data' if part.key == 'thanosRuler' else 'db'}")
        elif part.replicas > 1:
            spec["strategy"] = {"rollingUpdate": {"maxUnavailable": 1}}
        requests = settings.get("resources", {}).get("requests")
        size = f"{requests['cpu']} {requests['memory']}" if requests else part.requests
        return self.apply(NAMESPACES[name], workload(part.kind, part.name, labels, pod, size, **spec))
