# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What the Kubernetes user may do, asked before the first write."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from .._core.checks import Check, Rule
from .._core.errors import ApiError
from .._core.jobs import in_parallel
from .._core.text import listing
from .kube import Kube, Resource

WRITE_ACCEPTED = Rule(
    "write_accepted", "The API server accepts each write in a dry run, with its webhooks and RBAC.", about_caller=True
)


class Right(NamedTuple):
    verb: str
    resource: Resource
    subresource: str = ""
    name: str = ""

    def __str__(self) -> str:
        return f"{self.verb} {self.resource.describe(self.subresource)}"


def how_to_get_rights(kube: Kube) -> str:
    """The usual administrator of ROSA lacks these rights, and cannot grant them either."""
    with suppress(ApiError):
        if "dedicated-admins" in kube.groups():
            return (
                "The group dedicated-admins may not do this. Use a member of cluster-admins ('rosa grant user "
                "cluster-admin'), or have one bind the RBAC roles in the collection's examples/rbac to you."
            )
    return "Grant that with an RBAC role, or use an account that has it."


def rights_check(rule: Rule, kube: Kube, purpose: str, rights: Iterable[Right]) -> Check:
    def look(asked: list[Right]) -> Check:
        allowed = in_parallel(lambda right: kube.can_i(*right), asked)
        if lacking := [str(right) for right, may in zip(asked, allowed, strict=True) if not may]:
            return rule.failed(
                f"To {purpose}, the Kubernetes user needs to {listing(lacking, 9)}, and may not.",
                how_to_get_rights(kube),
            )
        return rule.passed(f"The Kubernetes user may {purpose}.")

    return rule.read(look, list(rights))
