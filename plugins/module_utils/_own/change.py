# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `change`. The runner holds it to the guards of any write, and the user's tasks then make it."""

from __future__ import annotations

from contextlib import suppress
from typing import TypedDict

from .._clients.kube import Kube
from .._clients.kube_tunnel import NAMING_OPTIONS, TunnelOptions, target_of
from .._core.dicts import Json
from .._core.errors import ApiError, InputError
from .._core.plan import OwnChange, Plan
from .._core.run import Run
from .values import plain_mapping, sentence


class ChangeOptions(TypedDict):
    action: str
    kind: str
    name: str
    before: Json | None
    after: Json | None


def plan_change(run: Run) -> Plan:
    options = run.options(ChangeOptions)
    before, after = plain_mapping(options["before"], "before"), plain_mapping(options["after"], "after")
    if before is None and after is None:
        raise InputError(
            "Neither before nor after was given", "Give after for something new, before for a deletion, or both."
        )
    subject = (
        sentence(options["action"], "action").lower(),
        sentence(options["kind"], "kind"),
        sentence(options["name"], "name"),
    )
    changes = [] if before == after else [OwnChange(*subject, before, after)]
    if changes and (run.given_options(NAMING_OPTIONS) or run.options(TunnelOptions)["port_forward"]):
        # So that the runner can compare the cluster's ID with the pinned one, and with that of the approved plan.
        with suppress(ApiError):
            Kube(run, target_of(run))

    def apply() -> Json:
        for change in changes:
            run.permit_write(change.sentence())
            run.record_change(change)
        return {"apply": bool(changes)}

    return Plan([], list(changes), {"apply": False}, apply)
