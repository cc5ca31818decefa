# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Following one run of `oc adm node-image create`, which keeps most of its reasons to itself."""

from __future__ import annotations

import json
import re
from contextlib import suppress

from .._clients.kube import PODS, Kube
from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError
from .._core.wait import Polled, Waiting
from .._kube_objects.workloads import unschedulable
from .joiner import Joiner

# oc gives up a sound build when one read from its pod comes back empty or cut. The pod rewrites its report in place,
# and oc before 4.21 discards output that comes before it is ready for it.
_UNREAD_REPORT = ("error while parsing the report", "strconv.Atoi")
_DISCARDED = "Unknown stream id"
# What oc says after a failure, in place of a stage.
_FAREWELLS = ("unexpected error caught", "command execution failed", "Saving report file")
_REPORTED_ERROR = re.compile(r'"error_message": ?("(?:[^"\\]|\\.)*")')


class OutputLostError(RunbookError):
    """Nothing was wrong with the build, so another may work."""


class Build:
    def __init__(self, kube: Kube, joiner: Joiner) -> None:
        self._kube, self._joiner = kube, joiner
        self._pod = Polled(self._read_pod)
        self._started, self._stage = False, "starting the build pod"
        self._obstacle: str | None = None

    def follow(self) -> Waiting[str]:
        program = self._joiner.program
        while True:
            ended = program.ended
            for line in self._joiner.news():
                if not line.startswith(_FAREWELLS):
                    self._stage = line
                    yield line
            # After an error that comes before the first stage, oc would wait for ten minutes more.
            if error := self._reported_error():
                raise _failure(error)
            if ended:
                break
            self._look_at_pod()
            yield f"the build pod cannot start: {self._obstacle}" if self._obstacle else self._stage
        if program.status:
            raise self._explain()
        return "done"

    def _reported_error(self) -> str | None:
        """oc logs each report that it reads."""
        for line in self._joiner.program.errors:
            if match := _REPORTED_ERROR.search(line):
                return str(json.loads(match[1]))
        return None

    def _read_pod(self) -> Json | None:
        pods = (pod for name in self._joiner.namespaces() for pod in self._kube.items(PODS.within(name)))
        return next(pods, None)

    def _look_at_pod(self) -> None:
        if self._started:
            return
        with suppress(ApiError):
            if pod := self._pod():
                self._started = dig(pod, "status", "phase") != "Pending"
                self._obstacle = obstacle(pod)

    def _explain(self) -> RunbookError:
        complaint, errors = self._joiner.complaint(), "\n".join(self._joiner.program.errors)
        self._pod.expire()
        self._look_at_pod()
        if self._obstacle:
            return _failure(f"its pod did not start: {self._obstacle}")
        if logged := self._logged_error():
            return _failure(logged)
        copy_cut = _DISCARDED in errors and "rsync error" in errors
        if copy_cut or any(words in complaint for words in _UNREAD_REPORT):
            return OutputLostError(
                f"oc lost the output of the build pod ({complaint})",
                "Run again, best with oc 4.21 or later, and check the connection to the cluster.",
                code="program_failed",
            )
        if "context deadline exceeded" in complaint:
            return _failure(f"oc's own time limit ended at '{self._stage}' ({complaint})")
        return _failure(complaint)

    def _logged_error(self) -> str | None:
        """Before 4.18 there is no report. The pod outlasts oc by some seconds."""
        with suppress(ApiError):
            if pod := self._read_pod():
                found = re.findall(r"level=fatal msg=(.+)", self._kube.log_tail(pod))
                return str(found[-1]) if found else None
        return None


def obstacle(pod: Json) -> str | None:
    """Why a pod does not start, in the scheduler's or the kubelet's words."""
    for container in dig(pod, "status", "containerStatuses") or []:
        if message := dig(container, "state", "waiting", "message"):
            return f"{dig(container, 'state', 'waiting', 'reason')}: {message}"
    return unschedulable(pod)


def _failure(cause: str) -> RunbookError:
    remedy = "Remove that cause and run again."
    if "unable to read image" in cause:
        remedy = (
            "oc pulls the release itself here. Check the route to its registry, registry_config and registry_ca_cert."
        )
    return RunbookError(f"The image could not be built: {cause}", remedy, code="program_failed")
