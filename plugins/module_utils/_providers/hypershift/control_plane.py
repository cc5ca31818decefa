# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A hosted control plane gets a release as the image in its HostedCluster. The operator refuses it only afterwards."""

from __future__ import annotations

from collections.abc import Iterator

from ..._clients.management import HOSTED_CLUSTERS, Hosted
from ..._core.checks import Check, firm
from ..._core.dicts import Json, condition
from ..._core.errors import ApiError, RunbookError
from ..._core.versions import Version
from ..._core.wait import Polled, Waiting, until
from ..control_plane import OTHER_UPGRADE, ControlPlane, VersionStatus, refused
from ..rules import CLUSTER_STATE
from .refusals import Patience, cluster_refusal, is_paused
from .releases import Releases
from .supported import MOST_SKEW, SUPPORTED, supported_check
from .wire import current_condition, has_nodes, is_available


class HostedControlPlane(ControlPlane):
    has_channel = True
    # The program `hypershift` sets no channel.
    first_channel_group = "stable"

    def __init__(self, hosted: Hosted) -> None:
        self._hosted = hosted
        self._image_before: str | None = None

    def version_status(self) -> VersionStatus:
        cluster = self._hosted.read()
        releases = Releases(cluster)
        if not (running := releases.running):
            raise RunbookError(f"Hosted cluster {self._hosted} has no release yet", "Wait until it is Available.")
        wanted = _wanted(cluster)
        asked = wanted if wanted != running else None
        if releases.upgrading(has_nodes=has_nodes(self._hosted.pools())) or running != releases.guest_release:
            return VersionStatus(releases.before(running), running, asked)
        return VersionStatus(running, None, asked)

    def knows(self, version: str) -> bool:
        return supported_check(self._hosted.kube, version).status == "pass"

    def most_skew(self, version: Version) -> int:
        return MOST_SKEW

    def checks(self, release: str) -> Iterator[Check]:
        cluster = self._hosted.read()
        yield SUPPORTED.read(supported_check, self._hosted.kube, release)
        if (wanted := _wanted(cluster)) not in (None, Releases(cluster).running):
            summary = f"Somebody has given the HostedCluster release {wanted}, which has not begun."
            yield firm(OTHER_UPGRADE.failed(summary, "Wait for that upgrade, or have its owner take it back."))
        elif faults := list(_faults(cluster)):
            yield CLUSTER_STATE.failed(f"The HostedCluster {' and '.join(faults)}.", "Upgrade it once that is over.")

    def objection(self) -> str:
        upgradeable = condition(self._hosted.read(), "ClusterVersionUpgradeable")
        if upgradeable.get("status", "True") == "True":
            return ""
        return upgradeable.get("message") or "it is not known to be Upgradeable"

    def set_channel(self, channel: str | None) -> None:
        self._edit({"channel": channel})

    def request(self, release: str) -> None:
        cluster = self._hosted.read()
        if not (image := Releases(cluster).offered_image(release)):
            # Its list is a copy of the cluster's own, and comes later.
            raise ApiError(f"The HostedCluster does not list {release} among its updates yet", code="busy")
        self._image_before = cluster["spec"]["release"]["image"]
        self._edit({"release": {"image": image}})

    def acceptance(self, release: str) -> Waiting[None]:
        """While the operator refuses a release, it applies nothing else to the cluster."""
        read, patience = Polled(self._hosted.read), Patience({})

        def pending() -> str | None:
            cluster = read()
            releases, refusal = Releases(cluster), cluster_refusal(cluster)
            if releases.running == release:
                return None
            if _wanted(cluster) != release:
                raise refused(release, "something else has set the release image back", _GITOPS)
            if patience.has_run_out(release, refusal) and refusal:
                self._edit({"release": {"image": self._image_before or releases.images[releases.running or ""]}})
                raise refused(release, refusal.cause, f"The release image was set back. {refusal.remedy}")
            return refusal.cause if refusal else "the HyperShift operator has not begun"

        yield from until(pending)

    def pending(self, release: str) -> str | None:
        cluster = self._hosted.read()
        if not is_available(cluster):
            return "the HostedCluster is not Available"
        if current_condition(cluster, "Progressing").get("status") != "False":
            return "upgrading on the management cluster"
        is_rolling = Releases(cluster).upgrading(has_nodes=has_nodes(self._hosted.pools()))
        return "the HostedCluster has not completed the release" if is_rolling else None

    def _edit(self, spec: Json) -> None:
        self._hosted.kube.update(
            HOSTED_CLUSTERS.within(self._hosted.namespace), self._hosted.name, lambda _: {"spec": spec}
        )


_GITOPS = "If GitOps manages the HostedCluster, change the release image there."


def _wanted(cluster: Json) -> str | None:
    return Releases(cluster).version_of(cluster["spec"]["release"]["image"])


def _faults(cluster: Json) -> Iterator[str]:
    if not is_available(cluster):
        yield f"is not Available ({condition(cluster, 'Available').get('message')})"
    if (degraded := condition(cluster, "Degraded")).get("status") == "True":
        yield f"is Degraded ({degraded.get('message')})"
    if is_paused(cluster):
        yield f"is paused until {cluster['spec'].get('pausedUntil')}"
    if refusal := cluster_refusal(cluster):
        yield f"gets no change, since {refusal.cause}"
