# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What the task asks for."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from .._core.dicts import Json
from .._core.errors import InputError
from .._core.input_values import about, words
from .._core.run import Run
from .._health.updates import LATEST_PATCH, read_target
from .._nodepools.spec import read_version
from .._providers.control_plane import Consent

When = Literal["now", "later"]


class ClusterUpgradeOptions(TypedDict):
    version: Any
    pools: When | None
    pool_order: list[str]
    declared_pools: list[Json]
    accept_risks: list[Any]
    agree_to_version_gates: list[Any]
    stall_timeout: int


@dataclass(frozen=True)
class Goal:
    """Pools are named in lower case."""

    # A release, a minor version or `latest_patch`.
    version: str
    pools: When | None = None
    pool_order: list[str] = field(default_factory=list)
    # The release beyond which a pool is not to go.
    pinned: dict[str, str] = field(default_factory=dict)
    risks: Consent = field(default_factory=Consent)
    gates: Consent = field(default_factory=Consent)

    @classmethod
    def of(cls, run: Run) -> Goal:
        options = run.options(ClusterUpgradeOptions)
        if not (version := read_target(options["version"], "version")):
            raise InputError("version is empty", f"Give a release, a minor version in quotes, or {LATEST_PATCH}.")
        return cls(
            version,
            options["pools"],
            [name.lower() for name in words(options["pool_order"])],
            _pinned(options["declared_pools"]),
            Consent.of(options["accept_risks"], "accept_risks"),
            Consent.of(options["agree_to_version_gates"], "agree_to_version_gates"),
        )


def _pinned(declared: list[Json]) -> dict[str, str]:
    """A version that is given by a word follows the control plane."""
    pinned = {}
    for pool in declared:
        name, given = str(pool.get("name")).strip(), str(pool.get("version") or "").strip()
        with about(f"Pool {name}"):
            if given and (version := read_version(given))[0].isdigit():
                pinned[name.lower()] = version
    return pinned
