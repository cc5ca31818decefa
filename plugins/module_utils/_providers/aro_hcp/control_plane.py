# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""ARO HCP takes a minor version for its control plane. It chooses the patch release, and cannot go back."""

from __future__ import annotations

from collections.abc import Iterator

from ..._clients.azure import Operation
from ..._clients.azure_hcp import HcpApi
from ..._core.checks import Check
from ..._core.dicts import Json
from ..._core.errors import RunbookError
from ..._core.versions import Version, is_release_of
from ..._core.wait import Polled, Waiting, until
from ..base import Provider
from ..control_plane import ControlPlane, VersionStatus
from . import wire


class AroControlPlane(ControlPlane):
    chooses_patch = True

    def __init__(self, api: HcpApi, provider: Provider) -> None:
        self._api, self._provider = api, provider
        self._address = provider.cluster.details["resource_group"], provider.cluster.name
        self._operation: Operation | None = None

    def version_status(self) -> VersionStatus:
        """After a failed operation the cluster keeps the wanted version, and the request can be sent again."""
        document = self._read()
        cluster, wanted = wire.read_cluster(document), document["properties"]["version"]["id"]
        is_coming = Version.of(wanted).ordinal > Version.of(cluster.version).ordinal and cluster.state != "failed"
        return VersionStatus(cluster.version, wanted if is_coming else None)

    def knows(self, version: str) -> bool:
        group = self._provider.cluster.channel_group or self._provider.traits.channel_group
        return any(is_release_of(version, release) for release in self._provider.versions(group))

    def checks(self, release: str) -> Iterator[Check]:
        yield from ()

    def request(self, release: str) -> None:
        self._operation = self._api.update_cluster(*self._address, {"properties": {"version": {"id": release}}})

    def acceptance(self, release: str) -> Waiting[None]:
        """The operation succeeds when the service has chosen a release, long before the rollout ends."""
        if self._operation:
            finished = Polled(self._operation.finished)
            yield from until(lambda: None if finished() else "Azure is choosing the patch release")

    def pending(self, release: str) -> str | None:
        cluster = wire.read_cluster(self._read())
        if cluster.state == "failed":
            failure = self._provider.failure_check(cluster)
            raise RunbookError(failure.summary, failure.remedy, code="operation_failed")
        if Version.of(cluster.version).ordinal < Version.of(release).ordinal:
            return f"ARO HCP still runs {cluster.version}"
        return None if cluster.state == "succeeded" else f"the cluster is {cluster.state}"

    def _read(self) -> Json:
        if document := self._api.cluster(*self._address):
            return document
        raise RunbookError(f"Something else has deleted cluster {self._address[1]}", code="not_found")
