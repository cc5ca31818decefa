# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""From the pools that exist and the pools that are wanted to steps. Nothing here reads or writes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .._core.checks import Check, Rule
from .._core.dicts import Json, present
from .._core.plan import Change, Kind
from .._core.text import listing, show
from .._kube_objects.taints import taint_text
from .._providers.base import Traits
from .._providers.model import Pool, PoolAction
from .._providers.rules import IMMUTABLE
from .._providers.settings import Settings, as_settings, without_none
from .spec import DEFAULT_OWNER, PoolSpec

POOL_OWNER = Rule("pool_owner", "A pool is deleted for an `owner`, or pruned, only if that owner created it.")
UNLISTED_POOLS = Rule("unlisted_pools", "Every pool of the cluster is in the list.")


@dataclass(frozen=True)
class Policy:
    traits: Traits
    default_version: Callable[[str, Settings], str | None]
    report_unlisted: bool = False
    prune: bool = False
    owner: str = DEFAULT_OWNER
    # The pools that the list names, but that are not this plan's to change.
    listed: frozenset[str] = frozenset()
    # The owners whose pools are declared elsewhere.
    other_owners: frozenset[str] = frozenset()


@dataclass
class Planned:
    steps: list[PoolAction] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)


def plan(requests: list[PoolSpec], pools: list[Pool], policy: Policy) -> Planned:
    existing = {pool.name.lower(): pool for pool in pools}
    planned = Planned()
    for request in requests:
        pool = existing.get(request.name.lower())
        if not request.present:
            _remove(request, pool, planned)
        elif pool is None or pool.state == "deleting":
            planned.steps.append(_create(request, pool, existing.get((request.replaces or "").lower()), policy))
        else:
            _update(request, pool, policy, planned)
    named = policy.listed | {name.lower() for request in requests for name in (request.name, request.replaces or "")}
    _unlisted([pool for key, pool in existing.items() if key not in named], policy, planned)
    return planned


def change_of(step: PoolAction) -> Change | None:
    """None when the service has nothing left to be told."""
    if step.action == "keep" or (step.action == "delete" and step.pool and step.pool.state == "deleting"):
        return None
    if step.action == "create":
        return Change("create", Kind.NODEPOOL, step.name, None, _shown(step.fields))
    if step.action == "delete":
        return Change("delete", Kind.NODEPOOL, step.name, _shown(without_none(step.before)), None)
    if step.action == "retry":
        return Change("retry", Kind.NODEPOOL, step.name, {"state": "failed"}, {"state": "succeeded"})
    before = as_settings({key: step.before.get(key) for key in step.fields})
    action = "upgrade" if step.fields.keys() == {"version"} else "update"
    return Change(action, Kind.NODEPOOL, step.name, _shown(before), _shown(step.fields))


def _shown(settings: Settings) -> Json:
    shown: Json = dict(settings)
    if "taints" in settings:
        shown["taints"] = sorted(map(taint_text, settings["taints"]))
    return shown


def _create(request: PoolSpec, leaving: Pool | None, replaced: Pool | None, policy: Policy) -> PoolAction:
    inherited: Settings = replaced.settings.copy() if replaced else {}
    if policy.traits.zonal_subnets and request.wanted.keys() & {"zone", "subnet"}:
        inherited |= {"zone": None, "subnet": None}
    fields = without_none(inherited | _resolved(request.wanted, inherited))
    if "version" not in fields and (version := policy.default_version(request.name, fields)):
        fields["version"] = version
    return PoolAction(
        "create", request.name, leaving, fields, request.owner or policy.owner, replaced.name if replaced else None
    )


def _update(request: PoolSpec, pool: Pool, policy: Policy, planned: Planned) -> None:
    current = pool.settings
    wanted = _resolved(request.wanted, current)
    differing = {key: value for key, value in wanted.items() if not _equal(key, current.get(key), value)}
    if fixed := {key: differing.pop(key) for key in sorted(differing.keys() & policy.traits.immutable)}:
        planned.checks.append(_immutable(pool, as_settings(fixed)))
    if differing:
        planned.steps.append(PoolAction("update", pool.name, pool, as_settings(differing)))
    elif pool.state == "failed":
        # The service stores what was asked before it acts. Asked again, it looks whether that has come about since.
        size: Settings = {"replicas": current["replicas"], "autoscaling": current["autoscaling"]}
        planned.steps.append(PoolAction("retry", pool.name, pool, size))
    else:
        planned.steps.append(PoolAction("keep", pool.name, pool))


def _resolved(wanted: Settings, current: Settings) -> Settings:
    """The wanted values in full: each kind of size ends the other, and tags add to those that are there."""
    resolved = wanted.copy()
    if wanted.keys() & {"replicas", "autoscaling"}:
        resolved = {"replicas": None, "autoscaling": None, **wanted}
    if "tags" in wanted:
        tags = current.get("tags") or {}
        spelling = {key.lower(): key for key in tags}
        resolved["tags"] = present(tags | {spelling.get(key.lower(), key): tag for key, tag in wanted["tags"].items()})
    return resolved


def _equal(key: str, current: Any, wanted: Any) -> bool:
    if key == "taints":
        return set(map(taint_text, current)) == set(map(taint_text, wanted))
    if isinstance(current, str) and isinstance(wanted, str):
        return current.lower() == wanted.lower()
    return bool(current == wanted)


def _immutable(pool: Pool, fixed: Settings) -> Check:
    differences = [f"{key} (is {show(pool.settings.get(key))}, wanted {show(value)})" for key, value in fixed.items()]
    return IMMUTABLE.failed(
        f"{pool.name}: {' and '.join(differences)} cannot be changed on an existing pool.",
        f"In the list of pools, give it a new name and 'replaces: {pool.name}'. "
        "The role nodepool_replace does the same.",
        **{key: {"current": pool.settings.get(key), "wanted": value} for key, value in fixed.items()},
    )


def _remove(request: PoolSpec, pool: Pool | None, planned: Planned) -> None:
    if pool is None:
        return
    if request.owner and pool.owner != request.owner:
        planned.checks.append(
            POOL_OWNER.warned(
                f"{pool.name} was not created by owner '{request.owner}', so it stays.",
                "To delete it anyway, give state: absent without owner.",
                owner=pool.owner,
            )
        )
    else:
        planned.steps.append(PoolAction("delete", pool.name, pool))


def _unlisted(pools: list[Pool], policy: Policy, planned: Planned) -> None:
    pruned = [pool for pool in pools if policy.prune and pool.owner == policy.owner]
    planned.steps += [PoolAction("delete", pool.name, pool) for pool in pruned]
    others = [pool for pool in pools if pool not in pruned and pool.owner not in policy.other_owners]
    names = sorted(pool.name for pool in others if pool.state != "deleting")
    if names and policy.report_unlisted:
        why = f"; prune deletes only what owner '{policy.owner}' created" if policy.prune else ""
        planned.checks.append(
            UNLISTED_POOLS.warned(
                f"Not in the list, and left alone: {listing(names)}{why}.",
                "Add each to the list: by its name alone to keep it as it is, or with state: absent to delete it.",
                pools=names,
            )
        )
