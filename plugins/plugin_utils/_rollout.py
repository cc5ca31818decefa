# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The rollout of `production`: which clusters change in which order, and when it stops."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from ..module_utils._core.checks import Rule
from ..module_utils._core.files import write_atomically
from ._record import RunRecord
from ._step import digest, finding

CANARY = Rule("canary", "Each part of `production_canary` matches a cluster of this run.")

# How a host's preflight has ended. A host that is `gone` left the play before that.
Preflight = Literal["changing", "unchanged", "failed", "gone"]
Matcher = Callable[[str], Iterable[str]]


@dataclass(frozen=True)
class Entrant:
    """A host, with its own `production_canary` and `production_stage`."""

    host: str
    canary_pattern: str
    stage: str
    preflight: Preflight


@dataclass(frozen=True)
class Order:
    canaries: list[str]
    rest: list[str]
    # The patterns that name no host of the run.
    unmatched: list[str]


def order(entrants: list[Entrant], hosts_matching: Matcher) -> Order:
    """`entrants` are in the inventory's order. A named canary has its turn even if it has nothing to change."""
    hosts = {each.host for each in entrants}
    changing = {each.host for each in entrants if each.preflight == "changing"}
    gated = [each for each in entrants if each.stage != "rollout"]
    named: set[str] = set()
    unmatched = []
    for pattern in dict.fromkeys(each.canary_pattern for each in gated if each.canary_pattern):
        parts = [part.strip() for part in pattern.split(",") if part.strip()[:1] not in ("", "!", "&")]
        matches = {each: hosts.intersection(hosts_matching(each)) for each in dict.fromkeys([pattern, *parts])}
        named |= matches[pattern]
        if not all(matches.values()):
            unmatched.append(pattern)
    if not changing or unmatched:
        return Order([], [], unmatched)
    canaries = [each.host for each in entrants if each.host in named]
    canaries = canaries or [each.host for each in gated if each.host in changing][:1]
    chosen = set(canaries)
    rest = [each.host for each in entrants if each.host in changing and each.stage != "canary"]
    return Order(canaries, [host for host in rest if host not in chosen], [])


class Rollout:
    """Its state is kept beside the hosts' records, so that no host's task has to read all of them.

    A host is `busy` from the start of its change until that has ended. One that stays so has left the play. A canary
    is in `gate` until it has passed.
    """

    def __init__(self, record: RunRecord) -> None:
        self._record, self._folder = record, record.folder / "rollout"

    def enter(self, entrant: Entrant) -> None:
        self._mark("entrants", entrant.host, json.dumps(asdict(entrant)))

    def put_in_order(self, hosts: list[str], hosts_matching: Matcher) -> Order:
        entrants = [self._entrant(host) for host in hosts]
        # It may also hold an earlier rollout of this run.
        shutil.rmtree(self._folder, ignore_errors=True)
        for entrant in entrants:
            if entrant.preflight == "gone":
                self._count_as_gone(entrant.host)
            elif entrant.preflight == "failed":
                self.count_failure(entrant.host)
        turns = order(entrants, hosts_matching)
        has_changes = any(each.preflight == "changing" for each in entrants)
        for entrant in (each for each in entrants if each.canary_pattern in turns.unmatched):
            self._refuse_pattern(entrant, stops=has_changes)
        for host in turns.canaries:
            self._mark("canaries", host)
            self._mark("gate", host)
        return Order([host for host in turns.canaries if not self.has_failed(host)], turns.rest, turns.unmatched)

    def admit(self, host: str, batch: Collection[str], max_failures: int) -> list[str]:
        """The hosts at which the rollout has stopped. With none, this host's change begins."""
        own = set(map(digest, batch))
        for path in self._folder.glob("busy/[!.]*"):
            if path.name not in own:
                self._count_as_gone(self._read(path))
        failed = self._hosts("failed")
        if len(failed) > max_failures or any(map(self.is_canary, failed)):
            return failed
        if not self.is_canary(host) and (waiting := self._hosts("gate")):
            return waiting
        self._mark("busy", host)
        return []

    def count_success(self, host: str, *, proven: bool = True) -> None:
        self._path("busy", host).unlink(missing_ok=True)
        if proven:
            self._path("gate", host).unlink(missing_ok=True)

    def count_failure(self, host: str) -> None:
        self._mark("failed", host)
        self._path("busy", host).unlink(missing_ok=True)

    def has_failed(self, host: str) -> bool:
        return self._has("failed", host)

    def is_canary(self, host: str) -> bool:
        return self._has("canaries", host)

    def _count_as_gone(self, host: str) -> None:
        if host:
            self._record.host(host).stopped("the rollout", "The host left the play before its turn ended.", "unknown")
            self.count_failure(host)

    def _refuse_pattern(self, entrant: Entrant, *, stops: bool) -> None:
        summary = f"production_canary is {entrant.canary_pattern}, and not all of that matches a host of this run."
        remedy = "No cluster is changed without its canary. Correct it, or add the canary to --limit."
        check = CANARY.failed(summary, remedy) if stops else CANARY.warned(summary, remedy)
        self._record.host(entrant.host).save(finding(entrant.host, "Choose the canary", check))
        if stops:
            self.count_failure(entrant.host)

    def _entrant(self, host: str) -> Entrant:
        stored = self._read(self._path("entrants", host))
        return Entrant(**json.loads(stored)) if stored else Entrant(host, "", "all", "gone")

    def _hosts(self, kind: str) -> list[str]:
        return sorted(filter(None, map(self._read, self._folder.glob(f"{kind}/[!.]*"))))

    def _has(self, kind: str, host: str) -> bool:
        return self._path(kind, host).exists()

    def _path(self, kind: str, host: str) -> Path:
        return self._folder / kind / digest(host)

    def _mark(self, kind: str, host: str, text: str | None = None) -> None:
        path = self._path(kind, host)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text or host)

    @staticmethod
    def _read(path: Path) -> str:
        """Empty if it is not there. Another worker may just have removed it."""
        try:
            return path.read_text(encoding="utf-8")
        except FileNotFoundError:
            return ""
