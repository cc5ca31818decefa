# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What would hold a drain up: PodDisruptionBudgets, running Jobs, pods that ask to stay, and virtual machines."""

from __future__ import annotations

from collections.abc import Iterator

from .._clients.kube import BUDGETS, Kube
from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.errors import ApiError
from .._core.jobs import in_parallel
from .._core.run import Run
from .._core.text import count, listing
from .._kube_objects.budgets import covering, may_lift, objection, recovering
from .._kube_objects.eviction import do_not_evict_mark, is_virtual_machine, runs_to_completion, tolerates_cordon
from .._kube_objects.workloads import full_name, is_platform

DISRUPTION_BUDGETS = Rule("disruption_budgets", "No PodDisruptionBudget holds a pod on a node that goes.")
RUNNING_JOBS = Rule("running_jobs", "No Job, build or pipeline runs on a node that goes. Our drain waits for its end.")
DO_NOT_EVICT = Rule("do_not_evict", "No pod on a node that goes has an annotation that forbids its eviction.")
CORDON_TOLERATED = Rule("cordon_tolerated", "No application's pod on a node that goes tolerates the cordon.")
VM_MIGRATION = Rule("vm_migration", "Each virtual machine on a node that goes can migrate, by a dry-run eviction.")

# How KubeVirt refuses to evict a VM that it will migrate: in its webhook's words or, up to 1.5, through a budget.
_MIGRATES = ("evacuation", "disruption budget")


def hold_checks(
    run: Run, kube: Kube, moving: list[Json], pods: list[Json], *, ours: bool, under_way: bool = False
) -> Iterator[Check]:
    """`moving` are those of `pods` that have to leave. `ours` is false where the service drains the nodes."""
    machines = [pod for pod in moving if is_virtual_machine(pod)]
    others = [pod for pod in moving if not is_virtual_machine(pod)]
    yield _budgets_check(kube.items(BUDGETS), others, pods, strict=not ours, under_way=under_way)
    if jobs := [pod for pod in moving if runs_to_completion(pod)]:
        yield _jobs_check(run, jobs, ours)
    if marked := [pod for pod in moving if do_not_evict_mark(pod) and not runs_to_completion(pod)]:
        yield _marks_check(run, marked, ours)
    applications = [pod for pod in moving if not is_platform(pod["metadata"]["namespace"])]
    if tolerant := [full_name(pod) for pod in applications if tolerates_cordon(pod)]:
        yield CORDON_TOLERATED.warned(
            f"These pods tolerate the cordon, so their successors may come back to those nodes: {listing(tolerant)}.",
            "Narrow their tolerations, or give them a PodDisruptionBudget, so that they do not all end at once.",
            pods=tolerant[:50],
        )
    if machines:
        yield VM_MIGRATION.read(_migration_check, kube, machines)


def webhook_words(error: ApiError) -> str | None:
    """An admission webhook's name and its reason, if it was one that refused."""
    _, found, rest = error.cause.partition("admission webhook ")
    return (found + rest).rstrip(".") if found else None


def _budgets_check(
    budgets: list[Json], moving: list[Json], pods: list[Json], *, strict: bool, under_way: bool
) -> Check:
    """While nodes are being changed, a budget that is short of pods is only doing its job."""
    held = [(pod, reason) for pod in moving if (reason := objection(pod, budgets))]
    if not held:
        return DISRUPTION_BUDGETS.passed(
            f"No PodDisruptionBudget holds any of the {count(len(moving), 'pod')} that will move."
        )
    lasting = [(pod, reason) for pod, reason in held if not may_lift(pod, budgets, pods)]
    names = [full_name(pod) for pod, _ in (lasting or held)[:50]]
    if not lasting:
        return DISRUPTION_BUDGETS.warned(
            f"The drain will have to wait: {listing(reason for _, reason in held)}.",
            "That should pass, when a database's operator moves its primary or a Pending replica gets a node.",
            pods=names,
        )
    passing = under_way and all(recovering(budget) for pod, _ in lasting for budget in covering(pod, budgets))
    judge = DISRUPTION_BUDGETS.failed if strict and not passing else DISRUPTION_BUDGETS.warned
    return judge(
        f"The drain would be blocked: {listing(reason for _, reason in lasting)}.",
        "Add a replica, repair the workload or relax its PodDisruptionBudget.",
        pods=names,
    )


def _jobs_check(run: Run, pods: list[Json], ours: bool) -> Check:
    """The platform's own Jobs are short, and run again."""
    names, judge = list(map(full_name, pods)), RUNNING_JOBS.warned
    if not ours:
        fate = "The service's drain does not wait for them"
        remedy = f"Let them finish first, or put {RUNNING_JOBS.id} in skip_checks."
        if not all(is_platform(pod["metadata"]["namespace"]) for pod in pods):
            judge = RUNNING_JOBS.failed
    elif run.overrides(RUNNING_JOBS.id):
        fate, remedy = "They will be evicted", f"To wait for them, take {RUNNING_JOBS.id} out of skip_checks."
    else:
        fate = "The drain waits for their end, within wait_timeout"
        remedy = f"To evict them instead, which can fail those runs, put {RUNNING_JOBS.id} in skip_checks."
    summary = f"Pods of Jobs, builds or pipelines are running: {listing(names)}. {fate}."
    return judge(summary, remedy, pods=names[:50])


def _marks_check(run: Run, pods: list[Json], ours: bool) -> Check:
    judge = DO_NOT_EVICT.warned
    if not ours:
        fate = "The service's drain ignores that"
        remedy = f"Move them yourself first, or put {DO_NOT_EVICT.id} in skip_checks."
        if not all(is_platform(pod["metadata"]["namespace"]) for pod in pods):
            judge = DO_NOT_EVICT.failed
    elif run.overrides(DO_NOT_EVICT.id):
        fate, remedy = "They will be evicted", f"To wait for them, take {DO_NOT_EVICT.id} out of skip_checks."
    else:
        fate = "The drain waits for them to go, and stops after settle_timeout"
        remedy = f"Delete them once their nodes are cordoned, or put {DO_NOT_EVICT.id} in skip_checks."
    marks = listing(f"{full_name(pod)} ({do_not_evict_mark(pod)})" for pod in pods)
    names = [full_name(pod) for pod in pods[:50]]
    return judge(f"These pods ask not to be evicted: {marks}. {fate}.", remedy, pods=names)


def _migration_check(kube: Kube, pods: list[Json]) -> Check:
    def refusal(pod: Json) -> str:
        try:
            kube.evict(pod, dry_run=True)
        except ApiError as error:
            if error.status != 429:
                raise
            return webhook_words(error) or error.cause.rstrip(".")
        return ""

    refusals = dict(zip(map(full_name, pods), in_parallel(refusal, pods), strict=True))
    stuck = {name: why for name, why in refusals.items() if why and not any(each in why.lower() for each in _MIGRATES)}
    if stuck:
        return VM_MIGRATION.failed(
            f"The drain would be blocked: {listing((f'pod {name} ({why})' for name, why in stuck.items()), 3)}.",
            "Stop those virtual machines, make them able to migrate, or change their evictionStrategy.",
            pods=list(stuck)[:50],
        )
    if stopped := [name for name, why in refusals.items() if not why]:
        return VM_MIGRATION.warned(
            f"The virtual machines of these pods will be shut down, not migrated: {listing(stopped)}.",
            "To keep one running, make it able to migrate and give it the evictionStrategy LiveMigrate.",
            pods=stopped[:50],
        )
    return VM_MIGRATION.passed(f"{count(len(pods), 'virtual machine')} will migrate.")
