# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Taints and tolerations, by the scheduler's rules."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.data import Json

EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")


def taint_text(taint: Json) -> str:
    """A taint as `oc adm taint` takes it."""
    return f"{taint['key']}{'=' + taint['value'] if taint.get('value') else ''}:{taint['effect']}"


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
