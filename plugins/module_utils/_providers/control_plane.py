# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a service must offer for the upgrade of a cluster's control plane."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._core.checks import Check, Rule
from .._core.errors import InputError, RunbookError
from .._core.input_values import words
from .._core.versions import Version
from .._core.wait import Waiting

OTHER_UPGRADE = Rule("other_upgrade", "Nobody else has scheduled an upgrade of the cluster, or asked for one.")
VERSION_GATES = Rule(
    "version_gates", "`agree_to_version_gates` covers each of ROSA's version gates and each administrator's gate."
)


class VersionStatus(NamedTuple):
    """A service that chooses the patch release gives only minor versions here."""

    completed: str
    # The release that is being rolled out.
    coming: str | None = None
    # One that somebody has asked for, and that has not begun.
    asked: str | None = None


@dataclass(frozen=True)
class VersionGate:
    """Something to agree to before a minor upgrade. Its `id` is new for each minor version."""

    id: str
    text: str
    label: str = ""
    # Red Hat's own clients agree to it without a question.
    is_routine: bool = False


@dataclass(frozen=True)
class Consent:
    """`names` are those of gates or risks, or the minor versions for which all are accepted."""

    names: frozenset[str] = frozenset()
    to_all: bool = False

    @classmethod
    def of(cls, value: Any, option: str) -> Consent:
        """Only the modules for pools take a boolean."""
        if isinstance(value, bool):
            return cls(to_all=value)
        names = frozenset(word.lower() for word in words(value))
        if names & {"true", "yes", "on", "all", "*"}:
            cause = f"{option} cannot accept everything, since that would include what nobody has read yet"
            raise InputError(cause, "Give the names that --check shows, or a minor version in quotes, as in '4.20'.")
        return cls(names)

    def covers(self, name: str, release: str) -> bool:
        return self.to_all or not self.names.isdisjoint({name.lower(), Version.of(release).series})

    def agrees_to(self, gate: VersionGate, release: str) -> bool:
        return gate.is_routine or self.covers(gate.id, release)


class ControlPlane(ABC):
    """Each method reads afresh."""

    # Whether it runs outside the cluster. Its pools are then upgraded by requests of their own.
    hosted = True
    chooses_patch = False
    # Whether its offers come from an update channel that we may set, and the group of one for a cluster with none.
    has_channel = False
    first_channel_group: str | None = None
    # Whether the service keeps the version gates. Otherwise the cluster's own ConfigMap has them.
    has_gates = False

    @abstractmethod
    def version_status(self) -> VersionStatus: ...

    @abstractmethod
    def knows(self, version: str) -> bool:
        """Whether a release or a minor version exists, as far as that can be known before it is offered."""

    def most_skew(self, version: Version) -> int:
        """By how many minor versions a pool may be behind a control plane of that version."""
        return 2

    @abstractmethod
    def checks(self, release: str) -> Iterator[Check]:
        """The service's own preconditions."""

    def objection(self) -> str:
        """Why the service would hold a minor upgrade back. An acknowledgement may cure that."""
        return ""

    def gates(self, release: str) -> list[VersionGate]:
        """The service's own that are not agreed to yet."""
        return []

    def agree(self, gate: VersionGate, release: str) -> None:
        """Only with `has_gates`."""
        raise NotImplementedError

    def set_channel(self, channel: str | None) -> None:
        """Only with `has_channel`."""
        raise NotImplementedError

    @abstractmethod
    def request(self, release: str) -> None: ...

    def acceptance(self, release: str) -> Waiting[None]:
        """Wait for the answer to a request. One that is refused is taken back, and raises `refused`."""
        yield from ()

    def pending(self, release: str) -> str | None:
        """What the service says until it calls the upgrade done. It raises once that can no longer happen."""
        return None


def refused(release: str, cause: str, remedy: str) -> RunbookError:
    return RunbookError(f"The upgrade to {release} did not start: {cause.rstrip('.')}", remedy, code="upgrade_refused")
