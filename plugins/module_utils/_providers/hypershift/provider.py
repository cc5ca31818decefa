# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Self-managed HyperShift: hosted clusters as their management cluster shows them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

from ..._clients.management import Hosted, all_hosted_clusters, open_management
from ..._core.checks import Check
from ..._core.data import Json, dig
from ..._core.errors import InputError
from ..._core.jobs import Operation
from ..base import Provider, Traits
from ..model import Cluster, Pool, Settings, Step
from . import wire


class HyperShift(Provider):
    name = "hypershift"
    title = "HyperShift"

    @cached_property
    def hosted(self) -> Hosted:
        return Hosted.of(self.run)

    def clusters(self) -> list[Cluster]:
        namespace = (self.run.params["namespace"] or "").strip().lower()
        return list(map(wire.read_cluster, all_hosted_clusters(open_management(self.run), namespace)))

    def read_cluster(self) -> Cluster:
        return wire.read_cluster(self.hosted.read())

    def runs_on(self, infrastructure: Json) -> bool:
        own = dig(infrastructure, "status", "infrastructureName")
        return bool(own) and own == self.cluster.details["infra_id"]

    def pools(self) -> list[Pool]:
        self.cluster  # noqa: B018 - a cluster that does not exist is an error, not one without pools
        return list(map(wire.read_pool, self.hosted.pools()))

    @property
    def traits(self) -> Traits:
        raise _read_only()

    def versions(self, channel_group: str) -> list[str]:
        raise _read_only()

    def spell(self, wanted: Settings) -> Settings:
        raise _read_only()

    def preflight(self, steps: list[Step], pools: list[Pool], running: Mapping[str, int]) -> Iterator[Check]:
        raise _read_only()

    def send(self, step: Step) -> Operation:
        raise _read_only()


def _read_only() -> InputError:
    return InputError("The pools of a HyperShift cluster can only be read", "hosted_cluster scales those that it made.")
