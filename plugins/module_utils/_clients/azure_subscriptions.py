# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The subscriptions that an Azure sign-in can see."""

from __future__ import annotations

from .._core.errors import ApiError
from .._core.run import Run
from .azure import Azure

ALL = "all"


def subscriptions(run: Run) -> list[str]:
    """Those of the sign-in's own tenant, less those that are disabled or deleted."""
    found = Azure(run, any_subscription=True).pages("list the subscriptions", "/subscriptions?api-version=2022-12-01")
    return [each["subscriptionId"] for each in found if each["state"] not in ("Disabled", "Deleted")]


def has_no_such_resources(error: ApiError) -> bool:
    """A subscription in which a resource provider was never registered has none of its resources."""
    return error.code in ("MissingSubscriptionRegistration", "InvalidSubscriptionState")
