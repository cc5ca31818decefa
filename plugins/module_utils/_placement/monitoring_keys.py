# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The keys that each release of the Cluster Monitoring Operator accepts, two levels deep."""

from __future__ import annotations

from collections.abc import Iterator

from .._core.dicts import Json
from .._core.versions import Version

OLDEST = (4, 14)
# From here on an unknown key makes the operator apply nothing. Before, it is ignored.
STRICT = (4, 18)

_PLACED = "nodeSelector tolerations resources topologySpreadConstraints"
_STORED = f"{_PLACED} logLevel volumeClaimTemplate"
_SERVER = f"{_STORED} additionalAlertmanagerConfigs externalLabels queryLogFile remoteWrite retention retentionSize"
_LIMITS = " ".join(
    f"enforced{each}Limit" for each in ("Label", "LabelNameLength", "LabelValueLength", "Sample", "Target")
)

# For each component, the release in which keys and their fields came.
_ADDED: dict[str, dict[tuple[int, int], dict[str, str]]] = {
    "monitoring": {
        OLDEST: {
            "alertmanagerMain": f"{_STORED} enabled enableUserAlertmanagerConfig secrets",
            "enableUserWorkload": "",
            "http": "httpProxy httpsProxy noProxy",
            "k8sPrometheusAdapter": f"{_PLACED} audit dedicatedServiceMonitors",
            "kubeStateMetrics": _PLACED,
            "monitoringPlugin": _PLACED,
            "nodeExporter": "collectors ignoredNetworkDevices maxProcs resources",
            "openshiftStateMetrics": _PLACED,
            "prometheusK8s": f"{_SERVER} collectionProfile enforcedBodySizeLimit",
            "prometheusOperator": f"{_PLACED} logLevel",
            "prometheusOperatorAdmissionWebhook": "resources topologySpreadConstraints",
            "telemeterClient": f"{_PLACED} clusterID enabled telemeterServerURL token",
            "thanosQuerier": f"{_PLACED} enableCORS enableRequestLogging logLevel",
        },
        (4, 15): {"metricsServer": _PLACED},
        (4, 16): {"metricsServer": "audit"},
        (4, 18): {"userWorkload": "rulesWithoutLabelEnforcementAllowed"},
        (4, 20): {"metricsServer": "verbosity"},
        (4, 23): {"kubeStateMetrics": "additionalResourceLabels"},
    },
    "user_workload_monitoring": {
        OLDEST: {
            "alertmanager": f"{_STORED} enabled enableAlertmanagerConfig secrets",
            "prometheus": f"{_SERVER} {_LIMITS}",
            "prometheusOperator": f"{_PLACED} logLevel",
            "thanosRuler": f"{_STORED} additionalAlertmanagerConfigs retention",
        },
        (4, 18): {
            "namespacesWithoutLabelEnforcement": "",
            "prometheus": "evaluationInterval scrapeInterval",
            "thanosRuler": "evaluationInterval",
        },
    },
}


def accepted(component: str, version: Version) -> dict[str, set[str]]:
    """Each top-level key with its fields, of which a plain value has none. Later releases count as the last listed."""
    keys: dict[str, set[str]] = {}
    for release, added in _ADDED[component].items():
        for key, fields in added.items() if release <= max(version[:2], OLDEST) else ():
            keys.setdefault(key, set()).update(fields.split())
    return keys


def placeable(component: str, versions: list[Version]) -> set[str]:
    """The keys that move a workload in any of these releases, and that all of them accept."""
    moving: set[str] = set()
    for version in versions:
        idle = "k8sPrometheusAdapter" if version[:2] >= (4, 16) else "metricsServer"
        moving |= {key for key, fields in accepted(component, version).items() if "nodeSelector" in fields} - {idle}
    return moving & accepted(component, min(versions)).keys()


def unknown_keys(component: str, settings: Json, version: Version) -> Iterator[tuple[str, str | None]]:
    """Each unknown key as a dotted path, with the right spelling if only its letter case is wrong."""
    known = accepted(component, version)
    for key, value in settings.items():
        if key not in known:
            yield key, _spelling(key, set(known))
        elif isinstance(value, dict):
            yield from ((f"{key}.{field}", _spelling(field, known[key])) for field in value if field not in known[key])


def _spelling(key: str, known: set[str]) -> str | None:
    return next((each for each in known if each.lower() == key.lower()), None)
