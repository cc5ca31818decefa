# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""How far the Operator Lifecycle Manager (OLM) has come with the operator, and when it will come no further."""

from __future__ import annotations

from .._clients.kube import Kube
from .._clusters.kata_operator import SUBSCRIPTIONS, has_operator
from .._core.dicts import Json, condition, dig
from .._core.errors import RunbookError
from .._kube_objects.workloads import rolled_out
from . import objects

_TELLING = ("ResolutionFailed", "InstallPlanPending", "BundleUnpacking", "CatalogSourcesUnhealthy")


def has_failed(subscription: Json | None) -> bool:
    """Whether a first install has. OLM keeps these conditions until one succeeds, also while it tries again."""
    kinds = ("BundleUnpackFailed", "InstallPlanFailed", "ResolutionFailed")
    return not has_operator(subscription) and any(_said(subscription or {}, kind) for kind in kinds)


def operator_pending(kube: Kube, name: str) -> str | None:
    subscription = kube.get(SUBSCRIPTIONS, name) or {}
    installed = dig(subscription, "status", "installedCSV")
    status = dig(installed and kube.get(objects.VERSIONS, installed), "status") or {}
    if status.get("phase") == "Succeeded":
        deployment = kube.get(objects.OWN_DEPLOYMENTS, "controller-manager")
        return None if deployment and rolled_out("Deployment", deployment) else "the operator is starting"
    if error := _dead_end(kube, subscription):
        raise error
    said = status.get("message") or next(filter(None, (_said(subscription, kind) for kind in _TELLING)), "")
    return f"the operator is {status.get('phase', 'Pending')}" + (f" ({said})" if said else "")


def _dead_end(kube: Kube, subscription: Json) -> RunbookError | None:
    again = "run again" if objects.is_ours(subscription) else "create the Subscription anew"
    if said := _said(subscription, "BundleUnpackFailed"):
        remedy = (
            "Most likely the nodes cannot pull it: correct pull_secret, or the route to the registry. Wait five "
            f"minutes, and {again}. If the error stays, delete the failed Job and its ConfigMap in "
            f"{objects.CATALOGS.namespace}."
        )
    elif said := _said(subscription, "InstallPlanFailed"):
        remedy = f"Remove that cause, and {again}."
    elif "no operators found" in (said := _said(subscription, "ResolutionFailed")) and _serves(kube, subscription):
        remedy = f"Correct channel or catalog_source, and {again}."
    else:
        return None
    return RunbookError(f"Kata's operator could not be installed: {said}", remedy, code="operation_failed")


def _serves(kube: Kube, subscription: Json) -> bool:
    """A catalog that is still starting offers nothing."""
    spec = subscription["spec"]
    catalog = kube.get(
        objects.CATALOGS.within(spec.get("sourceNamespace") or objects.CATALOGS.namespace), spec["source"]
    )
    return bool(dig(catalog, "status", "connectionState", "lastObservedState") == "READY")


def _said(subscription: Json, kind: str) -> str:
    found = condition(subscription, kind)
    return f"{kind}: {found.get('message') or found.get('reason')}" if found.get("status") == "True" else ""
