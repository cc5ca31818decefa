# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A cluster that upgrades itself when its ClusterVersion asks for a release, even for one that it is not offered."""

from __future__ import annotations

import time
from collections.abc import Iterator

from .._clients.kube import CLUSTER_VERSIONS, INFRASTRUCTURES, Kube
from .._core.checks import Check, firm
from .._core.dicts import Json, condition, dig
from .._core.errors import InputError, RunbookError
from .._core.versions import Version
from .._core.wait import Polled, Waiting, until
from .._health.support import MAINTENANCE_ENDS
from .._nodepools.health_gate import HealthOptions
from .._placement.flavor import is_run_by_red_hat
from .._providers.control_plane import OTHER_UPGRADE, ControlPlane, VersionStatus, refused


class StandaloneControlPlane(ControlPlane):
    hosted = False
    has_channel = True

    def __init__(self, kube: Kube) -> None:
        self._kube = kube
        infrastructure = kube.get(INFRASTRUCTURES, "cluster") or {}
        if dig(infrastructure, "status", "controlPlaneTopology") == "External" or is_run_by_red_hat(infrastructure):
            raise InputError(
                f"The cluster at {kube.server} is upgraded by the service that runs it",
                "Give provider and cluster. In playbooks, put the host in the group of its provider.",
            )

    def version_status(self) -> VersionStatus:
        found = self._read()
        history = dig(found, "status", "history") or []
        completed = next((entry["version"] for entry in history if entry["state"] == "Completed"), None)
        if not completed:
            raise RunbookError("The cluster's installation has not finished", "Read 'oc get clusterversion'.")
        coming = history[0]["version"] if history[0]["state"] != "Completed" else None
        return VersionStatus(completed, coming, _asked(found))

    def knows(self, version: str) -> bool:
        series = Version.of(version).series
        channels = dig(self._read(), "status", "desired", "channels") or []
        return series in MAINTENANCE_ENDS or any(name.endswith(f"-{series}") for name in channels)

    def most_skew(self, version: Version) -> int:
        return 1 if version.ordinal % 2 else 2

    def checks(self, release: str) -> Iterator[Check]:
        if asked := _asked(self._read()):
            summary = f"Somebody has asked ClusterVersion for {asked}, and that upgrade has not begun."
            remedy = "Read 'oc adm upgrade'. Its owner can take it back with 'oc adm upgrade --clear'."
            yield firm(OTHER_UPGRADE.failed(summary, remedy))

    def objection(self) -> str:
        upgradeable = condition(self._read(), "Upgradeable")
        return (upgradeable.get("message") or "it is not Upgradeable") if upgradeable.get("status") == "False" else ""

    def set_channel(self, channel: str | None) -> None:
        self._kube.update(CLUSTER_VERSIONS, "version", lambda _: {"spec": {"channel": channel}})

    def request(self, release: str) -> None:
        def asking(live: Json) -> Json:
            if (asked := _asked(live)) not in (None, release):
                raise refused(release, f"somebody has just asked for {asked}", "Read 'oc adm upgrade'.")
            status = live["status"]
            risky = [entry["release"] for entry in status.get("conditionalUpdates") or []]
            offers = [*(status.get("availableUpdates") or []), *risky]
            if not (image := next((offer["image"] for offer in offers if offer["version"] == release), None)):
                raise refused(release, "the cluster no longer offers it", "Run again.")
            # Any field that is left out would keep its value from the last upgrade.
            return {"spec": {"desiredUpdate": {"version": release, "image": image, "force": False, "architecture": ""}}}

        self._kube.update(CLUSTER_VERSIONS, "version", asking)

    def acceptance(self, release: str) -> Waiting[None]:
        """A refused request stays armed, and would start the upgrade whenever its blocker goes."""
        last_chance = time.monotonic() + self._kube.run.options(HealthOptions)["settle_timeout"]

        def withdrawal(live: Json) -> Json | None:
            return {"spec": {"desiredUpdate": None}} if _asked(live) == release else None

        def pending() -> str | None:
            found = self._read()
            if dig(found, "status", "desired", "version") == release:
                return None
            if _asked(found) != release:
                raise refused(release, "something else has changed the request", "Read 'oc adm upgrade'.")
            if not (refusal := _refusal(found)):
                return "the cluster is loading the release"
            is_current = dig(found, "status", "observedGeneration") == found["metadata"]["generation"]
            # A registry that does not answer may do so a moment later.
            is_final = (is_current and refusal.get("reason") != "RetrievePayload") or time.monotonic() > last_chance
            if is_final and self._kube.update(CLUSTER_VERSIONS, "version", withdrawal):
                raise refused(
                    release, refusal["message"], "The request was taken back. Remove that cause, and run again."
                )
            return str(refusal["message"])

        yield from until(Polled(pending))

    def _read(self) -> Json:
        if found := self._kube.get(CLUSTER_VERSIONS, "version"):
            return found
        cause = f"The cluster at {self._kube.server} has no ClusterVersion object, so it is not OpenShift 4"
        raise RunbookError(cause, "Check the kubeconfig and its context.", code="not_openshift")


def _asked(cluster_version: Json) -> str | None:
    """A request stays in the spec after it has been carried out. It may name only an image."""
    wanted, running = dig(cluster_version, "spec", "desiredUpdate") or {}, cluster_version["status"]["desired"]
    key = "version" if wanted.get("version") else "image"
    return wanted[key] if wanted.get(key) and wanted[key] != running.get(key) else None


def _refusal(cluster_version: Json) -> Json | None:
    for kind, bad in (("Invalid", "True"), ("ReleaseAccepted", "False")):
        if (own := condition(cluster_version, kind)).get("status") == bad:
            return {"message": kind} | own
    return None
