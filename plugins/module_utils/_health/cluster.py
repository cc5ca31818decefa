# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What several health checks need to know of a cluster: its kind, its release, and whether it is being changed."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TypedDict, TypeVar

from .._clients.kube import (
    CLUSTER_OPERATORS,
    CLUSTER_VERSIONS,
    INFRASTRUCTURES,
    MACHINE_CONFIG_POOLS,
    NODES,
    Kube,
    Resource,
)
from .._core.dicts import Json, condition, dig
from .._core.errors import ApiError
from .._core.versions import Version
from .._kube_objects.nodes import is_ready, name_of
from .._providers.base import Provider
from . import node_states
from .faults import minutes

CONFIG = "config.openshift.io"
_AUTHENTICATIONS = Resource("authentications", CONFIG)
# A machine that takes longer than this to become a Ready node has a fault.
TIME_TO_JOIN = minutes(15)

T = TypeVar("T")


class _NodeMetadata(TypedDict, total=False):
    name: str
    creationTimestamp: str
    labels: dict[str, str]
    annotations: dict[str, str]


class _NodeStatus(TypedDict, total=False):
    conditions: list[Json]
    nodeInfo: Json


class _Node(TypedDict, total=False):
    metadata: _NodeMetadata
    spec: Json
    status: _NodeStatus


def holds(resource: Json, kind: str) -> bool:
    return condition(resource, kind).get("status") == "True"


def is_ill(operator: Json) -> bool:
    return not holds(operator, "Available") or holds(operator, "Degraded")


def unless_refused(read: Callable[[], T]) -> T | None:
    """For what only gives context to another check. The check that judges it reports the refusal."""
    try:
        return read()
    except ApiError as error:
        if error.status not in (403, 404):
            raise
        return None


class Inspected:
    """Each property raises `ApiError` if it cannot be read, unless it says otherwise."""

    def __init__(self, kube: Kube, provider: Provider | None) -> None:
        self.kube, self.provider = kube, provider
        self.greeting = kube.greeting()
        # Ages are by the cluster's clock, which need not agree with ours.
        self.now = self.greeting.time or datetime.now(UTC)

    def age(self, time: str | None) -> timedelta:
        """What has no time counts as new."""
        return self.now - datetime.fromisoformat(time) if time else timedelta()

    def age_of(self, resource: Json, kind: str) -> timedelta:
        """How long a condition has had its status."""
        return self.age(condition(resource, kind).get("lastTransitionTime"))

    @cached_property
    def topology(self) -> str:
        """Empty if it is not known."""
        infrastructure = unless_refused(lambda: self.kube.get(INFRASTRUCTURES, "cluster"))
        return dig(infrastructure, "status", "controlPlaneTopology") or ""

    @property
    def hosted(self) -> bool:
        return self.topology == "External"

    @cached_property
    def cluster_version(self) -> Json:
        if found := self.kube.get(CLUSTER_VERSIONS, "version"):
            return found
        cause = f"The cluster at {self.kube.server} has no ClusterVersion object, so it is not OpenShift 4"
        raise ApiError(cause, "Check the kubeconfig and its context.", code="not_openshift")

    @property
    def release(self) -> str:
        """The one that the cluster has, or is being upgraded to."""
        return dig(self.cluster_version, "status", "desired", "version") or ""

    @property
    def version(self) -> Version:
        return Version.of(self.release)

    @property
    def history(self) -> list[Json]:
        return dig(self.cluster_version, "status", "history") or []

    @cached_property
    def nodes(self) -> list[Json]:
        return self.kube.list_fields(NODES, _Node, dict)

    @cached_property
    def operators(self) -> list[Json]:
        return self.kube.items(CLUSTER_OPERATORS)

    @cached_property
    def machine_config_pools(self) -> list[Json]:
        return [] if self.hosted else self.kube.items(MACHINE_CONFIG_POOLS)

    @cached_property
    def console_awaits_sign_in(self) -> bool:
        """With external authentication and no provider for it yet, the console cannot work. It is false if unknown."""
        operators = unless_refused(lambda: self.operators) or []
        if not self.hosted or not any(name_of(each) == "console" and is_ill(each) for each in operators):
            return False
        settings = dig(unless_refused(lambda: self.kube.get(_AUTHENTICATIONS, "cluster")), "spec") or {}
        if settings.get("type") in ("OIDC", "None") and not settings.get("oidcProviders"):
            return True
        return bool(self.provider and self.provider.lacks_sign_in())

    @cached_property
    def only_console_is_missing(self) -> bool:
        """ClusterVersion then fails, and never calls the installation complete."""
        return self.console_awaits_sign_in and sum(map(is_ill, self.operators)) == 1

    def is_excused(self, namespace: str) -> bool:
        return namespace == "openshift-console" and self.console_awaits_sign_in

    @cached_property
    def upgrading(self) -> bool:
        """False if it is not known."""
        if not unless_refused(lambda: holds(self.cluster_version, "Progressing")):
            return False
        if not self.only_console_is_missing:
            return True
        return any(version != self.release for version in self.operator_releases.values())

    @cached_property
    def operator_releases(self) -> dict[str, str]:
        """The release of each operator that an upgrade waits for. Others, such as that of ARO, are not in it."""
        releases = {entry["version"] for entry in self.history}
        return {
            name_of(operator): entry["version"]
            for operator in self.operators
            for entry in dig(operator, "status", "versions") or []
            if entry["name"] == "operator" and entry["version"] in releases
            if not (name_of(operator) == "console" and self.console_awaits_sign_in)
        }

    def is_joining(self, node: Json) -> bool:
        is_new = self.age(node["metadata"].get("creationTimestamp")) < TIME_TO_JOIN
        return is_new and node_states.awaits_network(node)

    @cached_property
    def activity(self) -> str | None:
        """What moves pods at the moment, so that a short fault is normal. None if nothing is known to."""
        if self.upgrading:
            return f"the upgrade to {self.release} runs"
        for pool in unless_refused(lambda: self.machine_config_pools) or []:
            if holds(pool, "Updating"):
                return f"MachineConfigPool {name_of(pool)} updates its nodes"
        for node in unless_refused(lambda: self.nodes) or []:
            if node_states.is_being_updated(node):
                return f"node {name_of(node)} is updated"
            if node_states.is_leaving(node):
                return f"node {name_of(node)} is removed"
            if not is_ready(node) and self.is_joining(node):
                return f"node {name_of(node)} joins"
        return None
