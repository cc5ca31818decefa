# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The platform's alerts that are firing."""

from __future__ import annotations

from collections import defaultdict

from .._clients.thanos import Way, read_alerts
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.text import listing
from .._kube_objects.workloads import is_platform
from .cluster import Inspected
from .faults import Fault, findings, quoted

ALERTS = Rule("alerts", "No critical alert of the platform is firing, and none that would hold up an upgrade.")

# The warnings that `oc adm upgrade recommend` has an administrator accept.
_BEFORE_AN_UPGRADE = {
    *("PodDisruptionBudgetAtLimit", "KubeContainerWaiting", "KubeletHealthState"),
    *("KubeNodeNotReady", "KubeNodeReadinessFlapping", "KubeNodeUnreachable"),
    *("VMCannotBeEvicted", "VirtHandlerDaemonSetRolloutFailing"),
}
_SUBJECTS = ("poddisruptionbudget", "name", "node", "pod")


def alerts(cluster: Inspected, way: Way) -> list[Check]:
    if way == "skip":
        return []
    firing = [alert for alert in read_alerts(cluster.kube, way) if alert.get("state") == "firing"]
    by_name = defaultdict(list)
    for alert in firing:
        by_name[dig(alert, "labels", "alertname")].append(alert)
    if "Watchdog" not in by_name:
        summary = "The alert Watchdog, which always fires, is missing. So other alerts may be missing too."
        return [ALERTS.unknown(summary, "Check the Prometheus pods in openshift-monitoring.")]
    faults = []
    for name, own in by_name.items():
        if counting := [alert for alert in own if _counts(cluster, alert["labels"])]:
            faults.append(_fault(name, counting))
    others = sorted(name for name, own in by_name.items() if dig(own[0], "labels", "severity") == "warning")
    in_order = "No critical alert is firing."
    if others:
        in_order += f" These warnings are: {listing(others)}."
    return findings(ALERTS, faults, in_order)


def _counts(cluster: Inspected, labels: Json) -> bool:
    namespace = labels.get("namespace", "")
    if cluster.is_excused(namespace):
        return False
    if labels["alertname"].startswith("ClusterOperator"):
        if labels.get("name") == "console" and cluster.console_awaits_sign_in:
            return False
        if labels.get("name") == "version" and cluster.only_console_is_missing:
            return False
    if labels["alertname"] in _BEFORE_AN_UPGRADE or labels.get("openShiftUpdatePrecheck") == "true":
        return True
    return labels.get("severity") == "critical" and (not namespace or is_platform(namespace))


def _fault(name: str, own: list[Json]) -> Fault:
    is_critical = any(alert["labels"].get("severity") == "critical" for alert in own)
    subjects = sorted(filter(None, {_subject(alert["labels"]) for alert in own}))
    where = f" for {listing(subjects, 3)}" if subjects else ""
    notes = own[0].get("annotations") or {}
    sentence = f"Alert {name} is firing{where}{quoted(notes.get('summary') or notes.get('message'))}"
    remedy = f"For {name}, see {notes['runbook_url']}." if notes.get("runbook_url") else "See Observe > Alerting."
    return Fault("fail" if is_critical else "warn", name, sentence, remedy)


def _subject(labels: Json) -> str:
    key = next((key for key in _SUBJECTS if labels.get(key)), None)
    if key in ("poddisruptionbudget", "pod"):
        return f"{labels.get('namespace')}/{labels[key]}"
    return str(labels[key]) if key else ""
