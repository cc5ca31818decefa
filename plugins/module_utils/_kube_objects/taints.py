# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Taints and tolerations, by the scheduler's rules."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.dicts import Json

EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")
# The taints that controllers put on a node for a while.
_PASSING = (
    *("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "node.cluster.x-k8s.io/", "karpenter.sh/"),
    *("ToBeDeletedByClusterAutoscaler", "ebs.csi.aws.com/agent-not-ready", "UpdateInProgress"),
)


def taint_text(taint: Json) -> str:
    """A taint as `oc adm taint` takes it."""
    return f"{taint['key']}{'=' + taint['value'] if taint.get('value') else ''}:{taint['effect']}"


def toleration_text(toleration: Json) -> str:
    """A toleration much as `oc describe` shows it."""
    text = (toleration.get("key") or "") + (f"={toleration['value']}" if toleration.get("value") else "")
    text += f":{toleration['effect']}" if toleration.get("effect") else ""
    text += f" op={toleration['operator']}" if toleration.get("operator") not in (None, "", "Equal") else ""
    text += f" for {toleration['tolerationSeconds']}s" if toleration.get("tolerationSeconds") is not None else ""
    return text.strip()


def toleration_for(taint: Json) -> Json:
    """It holds whatever the taint's value is, or becomes."""
    return {"key": taint["key"], "operator": "Exists", "effect": taint["effect"]}


def lasting(taints: Iterable[Json]) -> list[Json]:
    """The taints that somebody set in order to keep pods away."""
    return [each for each in set_by_people(taints) if each["effect"] != "PreferNoSchedule"]


def set_by_people(taints: Iterable[Json]) -> list[Json]:
    return [each for each in taints if not each["key"].startswith(_PASSING)]


def distinct(taints: Iterable[Json]) -> list[Json]:
    return list({taint_text(taint): taint for taint in taints}.values())


def matches(toleration: Json, taint: Json) -> bool:
    if toleration.get("effect") not in (None, "", taint["effect"]):
        return False
    if toleration.get("key") not in (None, "", taint["key"]):
        return False
    operator = toleration.get("operator") or "Equal"
    same_value = (toleration.get("value") or "") == (taint.get("value") or "")
    return operator == "Exists" or (operator == "Equal" and same_value)


def untolerated(tolerations: list[Json], taints: Iterable[Json]) -> list[Json]:
    """The taints that keep a pod off a node. PreferNoSchedule never does."""
    return [
        taint
        for taint in taints
        if taint["effect"] != "PreferNoSchedule" and not any(matches(each, taint) for each in tolerations)
    ]
