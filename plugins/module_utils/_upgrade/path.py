# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The stages that lead from where a cluster stands to the goal. Nothing here reads or writes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from .._core.plan import LATER, Change, Kind
from .._core.versions import Version, is_release_of, release_order
from .._health.updates import LATEST_PATCH, Update
from .._providers.control_plane import ControlPlane, VersionGate
from .goal import Goal


@dataclass(frozen=True)
class Follower:
    """A node pool, or a MachineConfigPool that the control plane does not wait for."""

    name: str
    release: str
    size: int
    is_infra: bool = False
    # Of a MachineConfigPool: it follows by itself, unless it is paused.
    paused_by_us: bool = False
    paused_by_other: bool = False
    # An earlier run has begun its upgrade.
    unfinished: bool = False


@dataclass(frozen=True)
class Start:
    control_plane: ControlPlane
    # For a service that chooses the patch release, the first is a minor version.
    completed: str
    exact: str
    # The release of an upgrade that runs, or that has not passed the health gate.
    unfinished: str | None = None
    channel: str | None = None
    offers: list[Update] | None = None
    followers: list[Follower] = field(default_factory=list)
    # By minor version, the releases that an approved plan chose. None without such a plan.
    approved: Mapping[str, str | None] | None = None
    route: Callable[[Follower, str], list[str]] = lambda _pool, release: [release]


@dataclass(frozen=True)
class ChannelStage:
    before: str | None
    after: str
    # The minor version that is then to be offered.
    series: str
    resumed: bool = False

    def changes(self) -> list[Change]:
        return [Change("update", Kind.CHANNEL, self.after, {"channel": self.before}, {"channel": self.after})]


@dataclass(frozen=True)
class Hop:
    """One upgrade of the control plane. Without `before` it has begun, and what is left is to see it through."""

    before: str | None
    release: str
    pauses: tuple[str, ...] = ()
    # Those that it needs an agreement to. None until they have been read.
    gates: tuple[VersionGate, ...] | None = None

    @property
    def resumed(self) -> bool:
        return self.before is None

    @property
    def is_minor(self) -> bool:
        return Version.of(self.release).ordinal > Version.of(self.before or self.release).ordinal

    def changes(self) -> list[Change]:
        return [*map(agreement, self.gates or ()), *map(pause, self.pauses), self.change()]

    def change(self) -> Change:
        name = f"to {Version.of(self.release).series}"
        return _upgrade(Kind.CONTROL_PLANE, name, self.before, self.release)


@dataclass(frozen=True)
class PoolStage:
    kind: Kind
    name: str
    before: str | None
    release: str

    @property
    def resumed(self) -> bool:
        return self.before is None

    def changes(self) -> list[Change]:
        return [_upgrade(self.kind, self.name, self.before, self.release)]


Stage = ChannelStage | Hop | PoolStage


def agreement(gate: VersionGate) -> Change:
    return Change("accept", Kind.VERSION_GATE, gate.id, None, {"text": gate.text})


def pause(pool: str) -> Change:
    return Change("pause", Kind.MACHINE_CONFIG_POOL, pool, {"paused": False}, {"paused": True})


def _upgrade(kind: Kind, name: str, before: str | None, release: str) -> Change:
    return Change("upgrade", kind, name, {"version": before} if before else None, {"version": release})


def some_release_of(version: str) -> str:
    return f"{Version.of(version).series}.z {LATER}"


def is_known(release: str) -> bool:
    return LATER not in release


def plain(release: str) -> str:
    """The release or, if that is not known, its minor version."""
    return release if is_known(release) else Version.of(release).series


class Path:
    def __init__(self, start: Start, goal: Goal) -> None:
        self._start, self._goal, self._control_plane = start, goal, start.control_plane
        self._pool_kind = Kind.NODEPOOL if self._control_plane.hosted else Kind.MACHINE_CONFIG_POOL
        self._channel, self._offers = start.channel, start.offers
        self._current, self._exact = start.completed, start.exact
        self._followers = {pool.name: pool for pool in sorted(start.followers, key=self._position)}
        self.wanted = goal.version
        if self._control_plane.chooses_patch and goal.version != LATEST_PATCH:
            self.wanted = Version.of(goal.version).series
        self.stages: list[Stage] = []
        # The pools that would be too far behind, each with the version from which on they would be.
        self.too_far: dict[str, str] = {}
        self._resume()
        self.goes_down = self._goes_down()
        for version in [] if self.goes_down else self._versions():
            self._hop(version)
        if goal.pools == "now" and not self.goes_down:
            self._move(list(self._followers.values()))

    @property
    def target(self) -> str:
        return self.wanted if self.goes_down else plain(self._exact)

    @property
    def hops(self) -> list[Hop]:
        return [stage for stage in self.stages if isinstance(stage, Hop)]

    @property
    def left_behind(self) -> list[Follower]:
        """At the end, as they will then be."""
        return [pool for pool in self._followers.values() if self._is_behind(pool, self._exact)]

    def _position(self, pool: Follower) -> tuple[object, ...]:
        """The first is the canary. A pool without nodes proves nothing, and the routers are no place for a trial."""
        order, key = self._goal.pool_order, pool.name.lower()
        return order.index(key) if key in order else len(order), not pool.size, pool.is_infra, pool.size, key

    def _resume(self) -> None:
        if release := self._start.unfinished:
            self.stages.append(Hop(None, release))
            if release != self._current:
                self._arrive(release)
        for pool in self._followers.values():
            if pool.unfinished and self._goal.pools == "now":
                self.stages.append(PoolStage(self._pool_kind, pool.name, None, pool.release))

    def _goes_down(self) -> bool:
        if self.wanted == LATEST_PATCH or is_release_of(self.wanted, self._current):
            return False
        return release_order(self.wanted) < release_order(self._current)

    def _versions(self) -> list[str]:
        """Where each upgrade of the control plane is to lead. All but the last are minor versions."""
        current, wanted = Version.of(self._current), Version.of(self.wanted)
        if self.wanted == LATEST_PATCH:
            is_in_plan = self._start.approved is None or current.series in self._start.approved
            return [current.series] if is_in_plan and not (self._control_plane.chooses_patch or self.hops) else []
        if is_release_of(self.wanted, self._current):
            return []
        return [*map(wanted.series_at, range(current.ordinal + 1, wanted.ordinal)), self.wanted]

    def _hop(self, version: str) -> None:
        if channel := self._channel_for(version):
            self.stages.append(ChannelStage(self._channel, channel, Version.of(version).series))
            self._channel, self._offers = channel, None
        if not (release := self._release_for(version)):
            return
        if self._goal.pools == "now":
            self._move(list(self._beyond_the_skew(release)))
        for pool in self._beyond_the_skew(release):
            self.too_far.setdefault(pool.name, Version.of(release).series)
        pauses = [pool for pool in self._followers.values() if self._goal.pools and self._follows_by_itself(pool)]
        self._followers |= {pool.name: replace(pool, paused_by_us=True) for pool in pauses}
        self.stages.append(Hop(self._current, release, tuple(pool.name for pool in pauses)))
        self._arrive(release)

    def _arrive(self, release: str) -> None:
        self._current, self._offers = release, None
        self._exact = some_release_of(release) if self._control_plane.chooses_patch else release
        for pool in filter(self._follows_by_itself, list(self._followers.values())):
            self._followers[pool.name] = replace(pool, release=self._exact)

    def _channel_for(self, version: str) -> str | None:
        """A channel leads up to the minor version in its name. Only even ones have a channel for extended support."""
        wanted = Version.of(version)
        is_offered = any(is_release_of(version, offer["version"]) for offer in self._offers or [])
        if not self._control_plane.has_channel or is_offered:
            return None
        if not self._channel:
            group = self._control_plane.first_channel_group
            return f"{group}-{wanted.series}" if group else None
        named = re.fullmatch(r"(.+)-(\d+\.\d+)", self._channel)
        if not named or Version.of(named[2]).ordinal >= wanted.ordinal:
            return None
        is_odd_for_eus = named[1] == "eus" and wanted.ordinal % 2
        return f"{named[1]}-{wanted.series_at(wanted.ordinal + 1) if is_odd_for_eus else wanted.series}"

    def _release_for(self, version: str) -> str | None:
        """A minor version of which nothing is offered stays as it is, for the preflight to refuse."""
        if self._control_plane.chooses_patch or version.count(".") > 1:
            return version
        if approved := (self._start.approved or {}).get(version):
            return None if approved == self._current else approved
        if self._offers is None:
            return some_release_of(version)
        own = [offer for offer in self._offers if is_release_of(version, offer["version"])]
        recommended = [offer for offer in own if offer["recommended"]]
        if self.wanted == LATEST_PATCH:
            return recommended[0]["version"] if recommended else None
        return (recommended or own)[0]["version"] if own else version

    def _follows_by_itself(self, pool: Follower) -> bool:
        return not (self._control_plane.hosted or pool.paused_by_us or pool.paused_by_other)

    def _beyond_the_skew(self, release: str) -> Iterator[Follower]:
        version = Version.of(release)
        oldest = version.ordinal - self._control_plane.most_skew(version)
        return (pool for pool in list(self._followers.values()) if Version.of(pool.release).ordinal < oldest)

    def _is_behind(self, pool: Follower, release: str) -> bool:
        if not self._control_plane.hosted:
            return pool.paused_by_us or pool.paused_by_other
        if is_known(release) or not self.hops:
            return release_order(pool.release) < release_order(release)
        return pool.release != release and Version.of(pool.release).ordinal <= Version.of(release).ordinal

    def _move(self, pools: list[Follower]) -> None:
        """To the release that the control plane has by now."""
        for pool in pools:
            release = min(self._exact, self._goal.pinned.get(pool.name.lower(), self._exact), key=release_order)
            if not self._control_plane.hosted:
                release = self._exact
            if pool.paused_by_other or not self._is_behind(pool, release):
                continue
            before = pool.release
            for step in self._start.route(pool, release) if is_known(release) and is_known(before) else [release]:
                self.stages.append(PoolStage(self._pool_kind, pool.name, before, step))
                before = step
            self._followers[pool.name] = replace(pool, release=release, paused_by_us=False)
