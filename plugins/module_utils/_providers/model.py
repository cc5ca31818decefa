# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Clusters, pools and machines, in one shape for all providers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from .._core.checks import Check
from .._core.dicts import Json
from .._core.plan import Change
from .._core.wait import Waiting
from .._kube_objects.nodes import POOL_LABEL, labels_of, made_by
from .settings import Settings

State = Literal["succeeded", "creating", "updating", "deleting", "failed"]
Action = Literal["create", "update", "retry", "delete", "keep"]

OWNER_TAG = "runbook-openshift-owner"


@dataclass(frozen=True)
class Cluster:
    """`details` holds what only this provider has; `cluster_info` returns it beside the other fields."""

    name: str
    provider: str
    id: str
    state: State
    version: str
    channel_group: str | None
    region: str
    api_url: str | None
    console_url: str | None
    private: bool
    details: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Pool:
    """`state` is that of the last request to the service, which says little about the nodes."""

    name: str
    id: str
    state: State
    settings: Settings
    node_label: str
    owner: str | None = None
    active_versions: list[str] = field(default_factory=list)
    conditions: list[Json] = field(default_factory=list)
    # For a pool whose nodes carry no label of it.
    machine_sets: tuple[str, ...] = ()
    # Whether an upgrade keeps its nodes.
    in_place: bool = False
    # When the service got the last request, and whether that is a create which it has not begun.
    requested_at: datetime | None = None
    queued: bool = False
    # Where its conditions need more than quoting: what they hold against it, and the next step if that is a refusal.
    complaints: list[str] | None = None
    remedy: str = ""
    # Another tool whose marks it has, and the sign of it.
    managed_by: str | None = None
    # What it has set that is no setting of ours, and that a replacement would not get.
    other_fields: Json = field(default_factory=dict)

    @property
    def key(self) -> str:
        """No service tells pools apart by letter case."""
        return self.name.lower()

    @property
    def busy(self) -> bool:
        return self.state not in ("succeeded", "failed")

    @property
    def busy_minutes(self) -> int:
        """0 if the service does not say."""
        if not (self.busy and self.requested_at):
            return 0
        return int((datetime.now(UTC) - self.requested_at).total_seconds() // 60)

    def own(self, nodes: list[Json]) -> list[Json]:
        """The whole label is compared: one pool's name may end with another's."""
        if self.machine_sets:
            return [node for node in nodes if any(made_by(node, name) for name in self.machine_sets)]
        return [node for node in nodes if labels_of(node).get(POOL_LABEL) == self.node_label]


@dataclass(frozen=True)
class Machine:
    """A cloud VM. `provider_id` is what its node has in `spec.providerID`, in lower case."""

    name: str
    id: str
    provider_id: str
    pool: str | None
    instance_type: str
    state: str | None
    zone: str | None


@dataclass(frozen=True)
class Issuance:
    """How a credential will be got. `issue` makes the `changes`, and returns a kubeconfig and its expiry."""

    checks: list[Check]
    changes: list[Change]
    issue: Callable[[], Waiting[tuple[Json, str]]]


@dataclass(frozen=True)
class Removal:
    """How a user that was made for a credential is removed again. `remove` makes the `changes`."""

    checks: list[Check]
    changes: list[Change]
    remove: Callable[[], None]


@dataclass(frozen=True)
class PoolAction:
    """What is to happen to one pool. `fields` is what the request to the service carries."""

    action: Action
    name: str
    pool: Pool | None
    fields: Settings = field(default_factory=Settings)
    owner: str | None = None
    # The pool from which a new one takes what the task leaves out.
    replaces: str | None = None

    @property
    def before(self) -> Settings:
        return self.pool.settings if self.pool and self.action != "create" else {}

    @property
    def after(self) -> Settings:
        return {} if self.action == "delete" else self.before | self.fields

    @property
    def version(self) -> str:
        """The release that the pool is to have. Empty where the service shows none."""
        return self.after.get("version") or ""

    @property
    def upgrades(self) -> bool:
        return self.action == "update" and "version" in self.fields
