"""Hive, which sets ROSA Classic's placement, and puts it back after anyone's edit."""

from __future__ import annotations

import yaml

from .. import Json
from ..kubernetes.api import Api
from .ingress import CONTROLLERS
from .monitoring import config_map_path
from .monitoring_config import PLATFORM
from .registry import CONFIGS

# The real Hive syncs every two hours.
SECONDS_BETWEEN_SYNCS = 20

_INFRA = "node-role.kubernetes.io/infra"
_KEYS = (
    "prometheusOperator prometheusK8s alertmanagerMain thanosQuerier metricsServer monitoringPlugin kubeStateMetrics"
)


def sync(api: Api) -> None:
    tolerations = [{"key": _INFRA, "operator": "Exists", "effect": "NoSchedule"}]
    keys = [*_KEYS.split(), "openshiftStateMetrics", "telemeterClient"]
    config: Json = {key: {"nodeSelector": {_INFRA: ""}, "tolerations": [dict(tolerations[0])]} for key in keys}
    for key, size in (("prometheusK8s", "100Gi"), ("alertmanagerMain", "10Gi")):
        config[key]["volumeClaimTemplate"] = {"spec": {"resources": {"requests": {"storage": size}}}}
    config["prometheusK8s"]["retention"] = "11d"
    metadata = {"name": PLATFORM, "labels": {"hive.openshift.io/managed": "true"}}
    config_map = {"metadata": metadata, "data": {"config.yaml": yaml.safe_dump(config)}}
    if not api.patch(config_map_path(PLATFORM), config_map):
        api.create(config_map_path(PLATFORM).rpartition("/")[0], config_map)
    placement = {"nodeSelector": {"matchLabels": {_INFRA: ""}}, "tolerations": tolerations}
    api.patch(f"{CONTROLLERS}/default", {"spec": {"nodePlacement": placement}})
    preference = {"weight": 1, "preference": {"matchExpressions": [{"key": _INFRA, "operator": "Exists"}]}}
    affinity = {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [preference]}}
    api.patch(f"{CONFIGS}/cluster", {"spec": {"nodeSelector": None, "tolerations": tolerations, "affinity": affinity}})
