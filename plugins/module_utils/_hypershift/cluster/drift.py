# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a task asks of a hosted cluster that exists: the changes that it can have, and those that it cannot."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

from ..._core.checks import Check
from ..._core.dicts import Json, dig, put
from ..._core.text import show
from ..._providers.hypershift.wire import external_domain
from ..._providers.rules import IMMUTABLE
from .render import FIELDS, MUTABLE

# An entry of these that the task does not name stays.
_MERGED = ("labels", "annotations", "workload_identities")
_BLANK = {"endpoint_access": "Public", "fips": False, "oauth_publishing_strategy": "Route"}
_ANY_CASE = ("_id", "tenant", "location", "resource_group_name")


def current(live: Json, name: str) -> Any:
    if name == "external_dns_domain":
        return external_domain(live)
    if name == "oauth_publishing_strategy":
        return next(
            (
                dig(each, "servicePublishingStrategy", "type")
                for each in live["spec"]["services"]
                if each["service"] == "OAuthServer"
            ),
            None,
        )
    found = dig(live, *FIELDS[name].split("."))
    return _BLANK.get(name) if found is None else found


def differences(live: Json, settings: Json) -> Json:
    """The new value of each setting that differs."""
    wanted = {
        name: value
        for name, value in settings.items()
        if name in (*FIELDS, "external_dns_domain", "oauth_publishing_strategy")
    }
    wanted |= {name: (current(live, name) or {}) | wanted[name] for name in _MERGED if name in wanted}
    return {name: value for name, value in wanted.items() if _plain(name, value) != _plain(name, current(live, name))}


def changeable(live: Json, changed: Json) -> Json:
    public = "Public" in (current(live, "endpoint_access"), changed.get("endpoint_access"))
    return {
        name: value
        for name, value in changed.items()
        if name in MUTABLE and not (public and name.startswith("endpoint_access"))
    }


def updated(live: Json, changed: Json) -> Json:
    document = deepcopy(live)
    for name, value in changed.items():
        put(document, MUTABLE[name].split("."), value or None)
    return document


def immutable_check(live: Json, changed: Json) -> Check:
    if fixed := {name: value for name, value in changed.items() if name not in changeable(live, changed)}:
        faults = "; ".join(f"{name} is {show(current(live, name))}, not {show(value)}" for name, value in fixed.items())
        hint = " Only Private and PublicAndPrivate can become each other." if "endpoint_access" in fixed else ""
        return IMMUTABLE.failed(
            f"These cannot be changed once a cluster exists: {faults}.{hint}",
            "Give the values that it has, or destroy it and make it anew.",
            fields=list(fixed),
        )
    return IMMUTABLE.passed("The task asks for nothing that would need a new cluster.")


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, str):
        return value.lower() if name.endswith(_ANY_CASE) else value
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return sorted(each.lower() for each in value) or None
    if name.endswith("_cidr"):
        return [each["cidr"] for each in value or []]
    return value or None
