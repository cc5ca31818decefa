# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The operators that the Operator Lifecycle Manager has installed."""

from __future__ import annotations

from typing import TypedDict

from .._clients.kube import Resource
from .._core.checks import Check, Rule
from .._core.dicts import Json, condition, dig
from .._kube_objects.workloads import full_name
from .cluster import Inspected, holds
from .faults import Fault, duration, findings, minutes, quoted

OLM_OPERATORS = Rule("olm_operators", "Every operator from OLM is installed, and its Subscription can be resolved.")

_OLM = "operators.coreos.com"
_VERSIONS, _SUBSCRIPTIONS = (
    Resource(plural, _OLM, "v1alpha1") for plural in ("clusterserviceversions", "subscriptions")
)


class _Status(TypedDict, total=False):
    phase: str
    message: str
    lastTransitionTime: str


class _Metadata(TypedDict, total=False):
    name: str
    namespace: str
    annotations: dict[str, str]


class _ClusterServiceVersion(TypedDict, total=False):
    metadata: _Metadata
    status: _Status


def installed_operators(cluster: Inspected) -> list[Json] | None:
    """None for a cluster without OLM. OLM copies some into every namespace, and those are left out."""
    if not cluster.kube.serves(_VERSIONS):
        return None
    return cluster.kube.list_fields(_VERSIONS, _ClusterServiceVersion, dict, labelSelector="!olm.copiedFrom")


def olm_operators(cluster: Inspected) -> list[Check]:
    if (installed := installed_operators(cluster)) is None:
        return []
    faults = [_operator_fault(cluster, operator) for operator in installed]
    faults += [_subscription_fault(cluster, subscription) for subscription in cluster.kube.items(_SUBSCRIPTIONS)]
    in_order = f"No operator from OLM has failed or is stuck ({len(installed)} checked)."
    return findings(OLM_OPERATORS, filter(None, faults), in_order)


def _operator_fault(cluster: Inspected, operator: Json) -> Fault | None:
    phase, age = dig(operator, "status", "phase"), cluster.age(dig(operator, "status", "lastTransitionTime"))
    # An operator fails for a moment whenever its pod is moved.
    patience = minutes(2 if phase == "Failed" and not cluster.activity else 30)
    if phase == "Succeeded" or age < patience:
        return None
    name, message = full_name(operator), quoted(dig(operator, "status", "message"))
    remedy = "Read 'oc describe clusterserviceversion' in that namespace."
    return Fault("warn", name, f"Operator {name} has been in the phase {phase} for {duration(age)}{message}", remedy)


def _subscription_fault(cluster: Inspected, subscription: Json) -> Fault | None:
    name = full_name(subscription)
    for kind in ("ResolutionFailed", "CatalogSourcesUnhealthy"):
        own = condition(subscription, kind)
        # OLM gives some of these conditions no time.
        is_lasting = cluster.age_of(subscription, kind) > minutes(15) or "lastTransitionTime" not in own
        if holds(subscription, kind) and is_lasting and not cluster.activity:
            sentence = f"Subscription {name} gets no updates ({kind}){quoted(own.get('message'))}"
            return Fault("warn", name, sentence, "Check the Subscription's channel, and its CatalogSource.")
    return None
