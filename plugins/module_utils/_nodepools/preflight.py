# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The preconditions of a plan that hold at every provider."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress

from .._clusters.listing import state_check
from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.errors import ApiError, RunbookError
from .._core.text import listing
from .._core.versions import Version
from .._kube_objects import kata
from .._providers.base import Provider
from .._providers.model import Pool, PoolAction
from .._providers.settings import Settings, bounds
from .health import failed_pool_check, machines_of

REQUIRED_SETTINGS = Rule("required_settings", "A new pool has a VM size, and a node count or autoscaling.")
VERSION_SKEW = Rule("version_skew", "A pool is not ahead of the control plane, nor over two minor versions behind.")
VERSION_AVAILABLE = Rule("version_available", "The service offers the version. One that is inherited only warns.")
DOWNGRADE = Rule("downgrade", "A pool's version does not go down. ARO HCP itself would accept that.")
LAST_POOL = Rule("last_pool", "The cluster keeps at least one pool.")

MAX_SKEW = 2


def checks(
    provider: Provider,
    steps: list[PoolAction],
    pools: list[Pool],
    nodes: list[Json] | None,
    wanted: Mapping[str, Settings],
) -> Iterator[Check]:
    """`steps` are those that write. `wanted` has what the task gave for each pool, by its name in lower case."""
    yield state_check(provider, provider.cluster)
    for step in steps:
        if step.action == "create":
            yield from _required(step, pools)
        elif (
            step.action != "delete"
            and step.pool
            and step.pool.state == "failed"
            and provider.traits.one_operation_at_a_time
        ):
            yield failed_pool_check(step, step.pool, nodes, machines_of(provider, pools))
        if "version" in step.fields:
            yield from _version(provider, step, named="version" in wanted.get(step.name.lower(), {}))
        if kata.LABEL in step.after.get("labels", {}) and step.fields.keys() & {"labels", "taints"}:
            yield kata.size_check(step.name, [step.after.get("instance_type") or ""])
            yield kata.taint_check(step.name, step.after.get("taints", []))
    running = {} if nodes is None else {pool.name: len(pool.own(nodes)) for pool in pools}
    yield from provider.preflight(steps, pools, running)
    yield from _last_pool(steps, pools)


def default_version(provider: Provider, pools: list[Pool], settings: Settings) -> str | None:
    """The version of the newest pool or, if that is not offered, the newest release that the control plane allows."""
    if "version" not in provider.traits.settings:
        return None
    in_use = [pool.settings["version"] for pool in pools if pool.state == "succeeded" and pool.settings["version"]]
    if not in_use:
        if allowed := _newest_allowed(provider, settings):
            return allowed
        series = Version.of(provider.cluster.version).series
        raise RunbookError(f"The service lists no {series} release for a new pool", "Give version.", code="not_found")
    newest: str = max(in_use, key=Version.of)
    # The check version_available reports a list that cannot be read.
    with suppress(ApiError):
        if newest not in provider.versions(_channel(provider, settings)):
            return _newest_allowed(provider, settings) or newest
    return newest


def _newest_allowed(provider: Provider, settings: Settings) -> str | None:
    series = Version.of(provider.cluster.version).series
    releases = [each for each in provider.versions(_channel(provider, settings)) if not ahead(each, provider)]
    return max((each for each in releases if Version.of(each).series == series), key=Version.of, default=None)


def _channel(provider: Provider, settings: Settings) -> str:
    return settings.get("channel_group") or provider.traits.channel_group


def ahead(version: str, provider: Provider) -> bool:
    """As far as the service says: ARO HCP gives no patch level for its control plane."""
    parts = min(provider.cluster.version.count(".") + 1, 3)
    return Version.of(version)[:parts] > Version.of(provider.cluster.version)[:parts]


def _required(step: PoolAction, pools: list[Pool]) -> Iterator[Check]:
    missing = [] if "instance_type" in step.fields else ["instance_type"]
    missing += [] if step.fields.keys() & {"replicas", "autoscaling"} else ["replicas or autoscaling"]
    if missing:
        yield REQUIRED_SETTINGS.failed(
            f"There is no pool {step.name}, and creating it needs {', and '.join(missing)}.",
            f"Give that, or correct the name. The pools are: {listing(pool.name for pool in pools)}.",
        )


def _version(provider: Provider, step: PoolAction, *, named: bool) -> Iterator[Check]:
    text, old = step.version, step.before.get("version")
    wanted, control_plane = Version.of(text), Version.of(provider.cluster.version)
    if old and wanted < Version.of(old):
        yield DOWNGRADE.failed(
            f"{step.name}: {text} would be a downgrade from {old}.",
            f"Give {old} or later. To go back all the same, put downgrade in skip_checks.",
        )
    if ahead(text, provider):
        yield VERSION_SKEW.failed(
            f"{step.name}: {text} is ahead of the control plane, which runs {provider.cluster.version}.",
            "Upgrade the control plane first, with cluster_upgrade (in playbooks: upgrade).",
        )
    elif wanted.major != control_plane.major or control_plane.minor - wanted.minor > MAX_SKEW:
        yield VERSION_SKEW.failed(
            f"{step.name}: {text} is more than {MAX_SKEW} minor versions behind the control plane's "
            f"{control_plane.series}.",
            "Give a later version.",
        )
    else:
        yield VERSION_SKEW.passed(f"{step.name}: {text} fits the control plane's {control_plane.series}.")
        yield VERSION_AVAILABLE.read(_offered, provider, step, named)


def _offered(provider: Provider, step: PoolAction, named: bool) -> Check:
    text, channel = step.version, _channel(provider, step.after)
    offered = sorted(provider.versions(channel), key=Version.of, reverse=True)
    if text in offered:
        return VERSION_AVAILABLE.passed(f"{step.name}: {text} is offered in the {channel} channel group.")
    if step.upgrades and text in provider.upgrade_targets(step.before, step.name):
        return VERSION_AVAILABLE.passed(f"{step.name}: {text} is offered as an upgrade of this pool.")
    offered = [each for each in offered if not ahead(each, provider)]
    near = [each for each in offered if Version.of(each).series == Version.of(text).series] or offered
    if not named:
        return VERSION_AVAILABLE.warned(
            f"{step.name} takes {text} from another pool, but the {channel} channel group no longer offers it.",
            f"If the service refuses it, give version as one that is: {listing(near)}.",
        )
    return VERSION_AVAILABLE.failed(
        f"{step.name}: {text} is not offered in the {channel} channel group.",
        f"Give version as one that is: {listing(near)}.",
    )


def _last_pool(steps: list[PoolAction], pools: list[Pool]) -> Iterator[Check]:
    # The service counts pools that are still being deleted, so two quick deletions would get past it.
    after = {pool.name: pool.settings for pool in pools if pool.state != "deleting"}
    after |= {step.name: step.after for step in steps}
    remaining = {name: settings for name, settings in after.items() if settings}
    deleted = [step.name for step in steps if step.action == "delete"]
    if not remaining:
        yield LAST_POOL.failed(
            f"Deleting {listing(deleted)} would leave the cluster without a pool.", "Create another pool first."
        )
    elif not any(bounds(settings)[1] for settings in remaining.values()):
        yield LAST_POOL.warned(
            "No pool will have a node, so no workload can run.", "Scale a pool up when you need one."
        )
    elif deleted:
        yield LAST_POOL.passed(f"The cluster keeps {listing(remaining)}.")
