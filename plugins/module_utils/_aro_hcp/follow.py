# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Sending a request about an ARO HCP cluster, and following it to its end."""

from __future__ import annotations

import time
from collections.abc import Callable

from .._clients.azure import Operation
from .._clients.azure_resources import state_of
from .._core.dicts import Json, dig
from .._core.errors import RunbookError
from .._core.plan import Change
from .._core.run import Run
from .._core.wait import Polled, Waiting, until, when_free
from .._providers.aro_hcp.wire import unmet_requirements
from .place import Place

ENDED = ("Succeeded", "Failed", "Canceled")
# The service normally begins within a minute.
SECONDS_TO_BEGIN = 300


def is_created(cluster: Json | None) -> bool:
    """`Accepted` begins both a creation and an update, but only a cluster that was created has an address."""
    return bool(dig(cluster, "properties", "api", "url")) and state_of(cluster) != "Provisioning"


def request(run: Run, change: Change | None, send: Callable[[], Operation | None], doing: str) -> Waiting[None]:
    operation = yield from when_free(send)
    if change:
        run.record_change(change)
    if operation:
        finished = Polled(operation.finished)
        yield from until(lambda: None if finished() else doing)


def settled(place: Place, operation: Operation | None = None) -> Waiting[None]:
    """Only the operation has the reason for a failure, and only the run that began it can read that."""
    began = time.monotonic()

    def pending() -> str | None:
        is_finished = operation is None or operation.finished()
        if not (cluster := place.read()):
            raise RunbookError(f"Something else has deleted cluster {place.cluster.name}", code="not_found")
        state = state_of(cluster)
        if state in ENDED and is_finished:
            return None
        if unmet := unmet_requirements(cluster):
            return f"{state}, and RequirementsValid is False: {'; '.join(unmet)}"
        if state == "Accepted" and not is_created(cluster) and time.monotonic() - began > SECONDS_TO_BEGIN:
            return (
                "still Accepted. ARO HCP has probably refused a setting without saying so. "
                "The only way out is to delete the cluster"
            )
        return str(state)

    yield from until(Polled(pending))
