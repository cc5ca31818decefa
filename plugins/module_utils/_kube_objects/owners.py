# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The marks that GitOps tools, Helm and Hive leave on the objects that they manage."""

from __future__ import annotations

from .._core.dicts import Json
from .nodes import annotations_of, labels_of

HIVE_LABEL = "hive.openshift.io/managed"
FIELD_MANAGERS = {"argocd-controller": "Argo CD", "kustomize-controller": "Flux", "config-policy-controller": "ACM"}
_MARKS = {
    HIVE_LABEL: "Hive",
    "argocd.argoproj.io/tracking-id": "Argo CD",
    "kustomize.toolkit.fluxcd.io/name": "Flux",
    "helm.toolkit.fluxcd.io/name": "Flux",
    "meta.helm.sh/release-name": "Helm",
}


def marked_by(resource: Json) -> tuple[str, str] | None:
    """The tool, and its label or annotation."""
    marks = labels_of(resource) | annotations_of(resource)
    return next(((tool, mark) for mark, tool in _MARKS.items() if marks.get(mark) not in (None, "", "false")), None)


def managing_tool(resource: Json) -> str | None:
    """The tool and the sign of it, for a sentence. Any field counts."""
    if found := marked_by(resource):
        return f"{found[0]} ({found[1]})"
    tools = FIELD_MANAGERS | {"Terraform": "Terraform"}
    managers = [entry.get("manager") for entry in resource["metadata"].get("managedFields") or []]
    return next((f"{tools[name]} (field manager {name})" for name in managers if name in tools), None)
