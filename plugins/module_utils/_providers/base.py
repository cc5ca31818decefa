# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a service that runs clusters must offer to the topics."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import ClassVar, Protocol

from .._core.checks import Check
from .._core.data import Json
from .._core.run import Run
from .._core.wait import Waiting
from .model import Cluster, Machine, Pool, Settings, Step


class Operation(Protocol):
    def finished(self) -> bool:
        """Whether the service is done with a request. It raises when the request has failed."""


class Provider(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    # The pool settings that this service has, and those of them that are fixed once a pool exists.
    settings: ClassVar[tuple[str, ...]]
    immutable: ClassVar[frozenset[str]]

    def __init__(self, run: Run) -> None:
        self.run = run
        self.cluster_name: str = (run.params.get("cluster") or "").strip()

    @cached_property
    def cluster(self) -> Cluster:
        """The cluster that the task names."""
        return self.read_cluster()

    @abstractmethod
    def read_cluster(self) -> Cluster: ...

    @abstractmethod
    def clusters(self) -> list[Cluster]: ...

    @abstractmethod
    def runs_on(self, infrastructure: Json) -> bool:
        """Whether a cluster's own `Infrastructure` object shows it to be this cluster."""

    @abstractmethod
    def admin_kubeconfig(self) -> Waiting[tuple[Json, str]]:
        """Issue a credential: a complete kubeconfig, and the time at which it expires."""

    @abstractmethod
    def pools(self) -> list[Pool]: ...

    @abstractmethod
    def machines(self, pools: list[Pool]) -> list[Machine]: ...

    @abstractmethod
    def versions(self, channel_group: str) -> list[str]:
        """The releases that the service offers for pools."""

    @abstractmethod
    def spell(self, wanted: Settings) -> Settings:
        """Wanted settings, spelt as the service reports them."""

    @abstractmethod
    def preflight(self, steps: list[Step], running: Mapping[str, int]) -> Iterator[Check]:
        """This service's own preconditions. `running` has the node count of each pool for which it is known."""

    @abstractmethod
    def send(self, step: Step) -> Operation: ...
