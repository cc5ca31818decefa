# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The tag by which an Azure resource shows that this collection made it, and for which cluster or issuer."""

from __future__ import annotations

from .._core.dicts import Json

TAG = "runbook-openshift-cluster"


def owner_of(name: str, infra_id: str) -> str:
    return f"{name}/{infra_id}"


def tags_for(owner: str) -> dict[str, str]:
    return {TAG: owner}


def owner(resource: Json) -> str | None:
    """Azure ignores the case of a tag's name."""
    return next((value for key, value in (resource.get("tags") or {}).items() if key.lower() == TAG), None)
