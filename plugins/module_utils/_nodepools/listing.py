# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The pools of a cluster, each with a diagnosis."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TypedDict

from .._clusters.access import open_access
from .._core.checks import Check
from .._core.dicts import Json
from .._core.run import Run
from .._providers.base import Provider
from .._providers.model import Pool
from .._providers.registry import provider_of
from .health import describe, diagnose, lacks_nodes, machines_of


class NodepoolInfoOptions(TypedDict):
    name: str | None


def list_pools(run: Run) -> tuple[Json, list[Check]]:
    provider = provider_of(run)
    name = (run.options(NodepoolInfoOptions)["name"] or "").strip().lower()
    pools = [pool for pool in provider.pools() if name in ("", pool.name.lower())]
    pools.sort(key=lambda pool: pool.name)
    access = open_access(run, provider)
    unhealthy = any(pool.state == "failed" or lacks_nodes(pool, access.nodes) for pool in pools)
    machines = machines_of(provider, pools) if unhealthy else None
    diagnosed = [(pool, diagnose(_judged(provider, pool, access.nodes), access.nodes, machines)) for pool in pools]
    return (
        {"nodepools": [{**describe(pool, access.nodes), "health": asdict(health)} for pool, health in diagnosed]},
        [*access.checks, *(health.check(pool) for pool, health in diagnosed)],
    )


def _judged(provider: Provider, pool: Pool, nodes: list[Json] | None) -> Pool:
    """Being busy excuses missing nodes only while something is really under way."""
    if pool.busy and (nodes is None or lacks_nodes(pool, nodes)) and not provider.under_way(pool, nodes):
        return replace(pool, state="succeeded")
    return pool
