# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether the scheduler would let a pod onto a node: selectors, required affinity, taints and requests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from .._core.dicts import Json, dig
from .._core.errors import needs
from .nodes import is_ready, labels_of, name_of, taints_of
from .taints import untolerated

_REQUIRED = ("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")


def has_labels(node: Json, selector: Mapping[str, str]) -> bool:
    return selector.items() <= labels_of(node).items()


def selects(pod_spec: Json, node: Json) -> bool:
    return has_labels(node, pod_spec.get("nodeSelector") or {}) and meets(node, dig(pod_spec, *_REQUIRED))


def meets(node: Json, selector: Json | None) -> bool:
    """Whether a node meets a NodeSelector, as pods and volumes have them: all of any one term."""
    if selector is None:
        return True
    labels, fields = labels_of(node), {"metadata.name": name_of(node)}
    for term in selector["nodeSelectorTerms"]:
        verdicts = [_holds(each, labels) for each in term.get("matchExpressions") or []]
        verdicts += [_holds(each, fields) for each in term.get("matchFields") or []]
        if verdicts and all(verdicts):
            return True
    return False


def matches_selector(selector: Json | None, labels: Mapping[str, str]) -> bool:
    """Whether a LabelSelector matches. An empty one matches everything, and a missing one nothing."""
    if selector is None:
        return False
    exact = (selector.get("matchLabels") or {}).items() <= labels.items()
    return exact and all(_holds(each, labels) for each in selector.get("matchExpressions") or [])


def _holds(requirement: Json, labels: Mapping[str, str]) -> bool:
    operator, value, values = requirement["operator"], labels.get(requirement["key"]), requirement.get("values") or []
    if operator in ("Gt", "Lt"):
        with suppress(TypeError, ValueError):
            difference = int(value) - int(values[0])  # type: ignore[arg-type]
            return difference > 0 if operator == "Gt" else difference < 0
    verdicts = {"In": value in values, "NotIn": value not in values, "Exists": value is not None}
    return value is None if operator == "DoesNotExist" else verdicts.get(operator, False)


def obstacle(pod_spec: Json, node: Json) -> str | None:
    """Why a new pod cannot go to a node, leaving aside its room and the other pods."""
    if not selects(pod_spec, node):
        return "not selected"
    if not is_ready(node):
        return "not Ready"
    if dig(node, "spec", "unschedulable"):
        return "cordoned"
    taints = untolerated(pod_spec.get("tolerations") or [], taints_of(node))
    return f"tainted {taints[0]['key']}" if taints else None


def amounts(quantities: Mapping[str, str] | None) -> Counter[str]:
    """Thousandths of each resource."""
    with needs("kubernetes"):
        from kubernetes.utils import parse_quantity

    return Counter({name: int(parse_quantity(quantity) * 1000) for name, quantity in (quantities or {}).items()})


def requests_of(pod_spec: Json) -> Counter[str]:
    """Containers and sidecars add up; an init container counts only if it alone asks for more."""
    running, starting = amounts({"pods": "1"}), Counter[str]()
    for container in pod_spec.get("initContainers") or []:
        asked = amounts(dig(container, "resources", "requests"))
        if container.get("restartPolicy") == "Always":
            running += asked
        else:
            starting |= running + asked
    for container in pod_spec["containers"]:
        running += amounts(dig(container, "resources", "requests"))
    return (running | starting) + amounts(pod_spec.get("overhead"))
