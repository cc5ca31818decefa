# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `nodepool` and `nodepool_set`: read, plan, check, and hand over to the rollout."""

from __future__ import annotations

from dataclasses import replace

from .._clusters.access import CLUSTER_ACCESS, Access, open_access
from .._core.checks import Check
from .._core.data import Json, listing
from .._core.errors import InputError
from .._core.plan import Plan
from .._core.run import Run
from .._providers.base import Provider
from .._providers.model import Pool, Step
from .._providers.registry import provider_of
from . import marks, planner, preflight
from .health import describe
from .request import DEFAULT_OWNER, Request, read_requests
from .rollout import Rollout


def plan_pool(run: Run) -> Plan:
    def single(result: Json) -> Json:
        return {"nodepool": next(iter(result["nodepools"]), None)}

    plan = _plan(run, read_requests([run.params]))
    return replace(plan, result=single(plan.result), apply=lambda: single(plan.apply()))


def plan_set(run: Run) -> Plan:
    return _plan(run, read_requests(run.params["pools"]))


def _plan(run: Run, requests: list[Request]) -> Plan:
    provider = provider_of(run)
    requests = [_for_provider(request, provider) for request in requests]
    pools = provider.pools()
    access = open_access(run, provider)
    policy = planner.Policy(
        provider.traits,
        lambda settings: preflight.default_version(provider, pools, settings),
        report_unlisted=run.params.get("report_unlisted", False),
        prune=run.params.get("prune", False),
        owner=(run.params["owner"] or "").strip() or DEFAULT_OWNER,
    )
    planned = planner.plan(requests, pools, policy)
    steps = list(map(provider.resume, planned.steps))

    wanted = {request.name.lower(): request.wanted for request in requests}
    pool_marks = {step.name: marks.Marks.of(step, wanted[step.name.lower()]) for step in steps if step.after}
    edits = [
        (pool_marks[step.name], node)
        for step in steps
        if step.pool and step.before and step.after and not provider.traits.marks_nodes
        for node in step.pool.own(access.nodes or [])
        if pool_marks[step.name].change(node)
    ]
    writes = [step for step in steps if planner.change_of(step)]
    changes = [*map(planner.change_of, writes), *(each.change(node) for each, node in edits)]

    checks = [*_access_checks(access, writes), *planned.checks]
    if writes:
        checks += preflight.checks(provider, writes, pools, access.nodes)
    if access.kube and edits:
        checks += marks.checks(access.kube, edits)

    def apply() -> Json:
        rollout = Rollout(run, provider, access, pools)
        rollout.carry_out(steps, pool_marks)
        staying = {step.name.lower() for step in steps if step.after}
        now = [pool for pool in rollout.pools() if pool.name.lower() in staying]
        return {"nodepools": [describe(pool, rollout.nodes()) for pool in now]}

    expected = [describe(_expected(step), access.nodes) for step in steps if step.after]
    return Plan(checks, [change for change in changes if change], {"nodepools": expected}, apply)


def _for_provider(request: Request, provider: Provider) -> Request:
    if lacking := sorted(request.wanted.keys() - set(provider.traits.settings)):
        raise InputError(f"Pool {request.name}: {provider.traits.title} has no {listing(lacking)}", "Leave that out.")
    return replace(request, wanted=provider.spell(request.wanted))


def _access_checks(access: Access, writes: list[Step]) -> list[Check]:
    """Cluster access is optional here. What was given, though, has to work."""
    if access.offered:
        return access.checks
    if not writes:
        return []
    return [
        CLUSTER_ACCESS.warned(
            "Without cluster access, nodes are not seen to be Ready, and labels and taints reach only future nodes.",
            access.checks[0].remedy,
        )
    ]


def _expected(step: Step) -> Pool:
    if step.action != "create" and step.pool:
        return replace(step.pool, settings=step.after)
    return Pool(step.name, "", "creating", step.after, node_label="", owner=step.owner)
