# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether a cluster has Kata's operator."""

from __future__ import annotations

from .._clients.kube import Kube, Resource
from .._core.dicts import Json, dig
from .._core.errors import ApiError

NAMESPACE = "openshift-sandboxed-containers-operator"
PACKAGE = "sandboxed-containers-operator"
OLM = "operators.coreos.com"
SUBSCRIPTIONS = Resource("subscriptions", OLM, "v1alpha1", NAMESPACE)


def subscription_in(kube: Kube) -> Json | None:
    return next((each for each in items_if_served(kube, SUBSCRIPTIONS) if each["spec"]["name"] == PACKAGE), None)


def has_operator(subscription: Json | None) -> bool:
    return bool(dig(subscription, "status", "installedCSV"))


def items_if_served(kube: Kube, resource: Resource) -> list[Json]:
    """Empty when the cluster lacks that kind."""
    try:
        return kube.items(resource)
    except ApiError as error:
        if error.status != 404:
            raise
        return []
