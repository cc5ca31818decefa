# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The rollout of `production`: which clusters change in which order, and when it stops."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from ..module_utils._core.files import write_atomically
from ._record import RunRecord
from ._step import digest

Stage = Literal["all", "canary", "rollout"]


@dataclass(frozen=True)
class Candidate:
    """A host whose plan has changes, with its own `production_canary` and `production_stage`."""

    host: str
    canary_pattern: str
    stage: Stage


@dataclass(frozen=True)
class Order:
    canaries: list[str]
    rest: list[str]


def order(candidates: list[Candidate], hosts_matching: Callable[[str], Iterable[str]]) -> Order:
    """`candidates` are in the inventory's order. Where a pattern names none of them, the first is the canary."""
    changing = {candidate.host for candidate in candidates}

    @cache
    def canaries_of(pattern: str) -> set[str]:
        named = changing.intersection(hosts_matching(pattern)) if pattern else set()
        return named or {candidates[0].host}

    turns = Order([], [])
    for candidate in candidates:
        if candidate.stage != "rollout" and candidate.host in canaries_of(candidate.canary_pattern):
            turns.canaries.append(candidate.host)
        elif candidate.stage != "canary":
            turns.rest.append(candidate.host)
    return turns


class Rollout:
    """Its state is kept beside the hosts' records, so that no host's task has to read all of them."""

    def __init__(self, record: RunRecord) -> None:
        self._folder = record.folder / "rollout"

    def begin(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def enter(self, candidate: Candidate) -> None:
        self._write("candidates", candidate.host, json.dumps(asdict(candidate)))

    def put_in_order(self, hosts: Iterable[str], hosts_matching: Callable[[str], Iterable[str]]) -> Order:
        paths = [self._path("candidates", host) for host in hosts]
        candidates = [Candidate(**json.loads(path.read_bytes())) for path in paths if path.exists()]
        turns = order(candidates, hosts_matching)
        for host in turns.canaries:
            self._write("canaries", host, host)
        return turns

    def count_failure(self, host: str) -> None:
        self._write("failed", host, host)

    def has_failed(self, host: str) -> bool:
        return self._path("failed", host).exists()

    def stopped_at(self, max_failures: int) -> list[str]:
        """The hosts that have failed, if they are too many or if a canary is among them."""
        failed = sorted(path.read_text(encoding="utf-8") for path in self._folder.glob("failed/*"))
        if len(failed) > max_failures or any(self._path("canaries", host).exists() for host in failed):
            return failed
        return []

    def _path(self, kind: str, host: str) -> Path:
        return self._folder / kind / digest(host)

    def _write(self, kind: str, host: str, text: str) -> None:
        path = self._path(kind, host)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text)
