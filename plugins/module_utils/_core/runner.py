# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What every module does around its own work, wherever it runs: the preflight, the errors, and hiding secrets."""

from __future__ import annotations

import json
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from .approval import APPROVED_PLAN, approval
from .checks import FAIL_ON, CallerCheck, Check, FirmCheck, Status, blocks, distinct, problems, refusal, worst
from .deadline import deadline_checks
from .dicts import Json
from .effects import effect_of, guard_checks
from .errors import InputError, RunbookError, needs
from .files import sweep
from .mode import Mode
from .plan import Change, Effect, Plan, diff
from .run import Run
from .scope import announcement, pin_checks, scope_checks, scope_of
from .text import one_line
from .trace import HOW_TO_TRACE, listening

# The kinds of line that a task sends while it runs. A `change` is one that a service has accepted, as JSON.
Stream = Literal["progress", "trace", "change"]
Listener = Callable[[Stream, str], None]
# It fills the result as it goes, so that a failure still returns what was found and done.
Work = Callable[[Run, Mode, Json], None]

INFO_OPTIONS: Json = {
    "query": {"type": "str"},
    "fail_on": {"type": "str", "choices": list(FAIL_ON), "default": "never"},
    "cluster_id": {"type": "str"},
}
CHANGE_OPTIONS: Json = {
    "skip_checks": {"type": "list", "elements": "str", "default": []},
    # Longer than the hour after which ARO HCP gives up and says why.
    "wait_timeout": {"type": "int", "default": 4200},
    "approved_changes": {"type": "list", "elements": "dict"},
    "approved_scope": {
        "type": "dict",
        "options": {"ids": {"type": "dict"}, "waivers": {"type": "list", "elements": "str"}, "digest": {"type": "str"}},
    },
    "require_plan": {"type": "bool", "default": False},
    "deadline": {"type": "str"},
    "cluster_id": {"type": "str"},
}
WAIT_OPTIONS: Json = {"wait": {"type": "bool", "default": True}}


@dataclass(frozen=True)
class Call:
    """One run of a module. `params` have been validated, and `secrets` are the values of its no_log options."""

    params: Json
    secrets: set[str]
    listener: Listener
    mode: Mode
    diff: bool
    trace: bool
    controller_is_present: Callable[[], bool] = lambda: True


def looking(look: Callable[[Run], tuple[Json, list[Check]]], subject: str | None = None) -> Work:
    """A read-only module. `query` is applied to the key `subject` of its result, or else to all of it."""

    def work(run: Run, mode: Mode, result: Json) -> None:
        query = _query(run.params["query"])
        facts, checks = look(run)
        for wrong in pin_checks(run, must_know=False):
            raise RunbookError(wrong.summary, wrong.remedy, code="wrong_cluster")
        facts = facts | findings_of(checks)
        result.update(facts)
        if query:
            result["query_result"] = query(facts[subject] if subject else {"changed": False, **facts})
        if found := problems(checks, run.params["fail_on"], check_mode=mode is Mode.CHECK):
            raise RunbookError(" ".join(found), code="findings")

    return work


def changing(make_plan: Callable[[Run], Plan]) -> Work:
    """A changing module: plan, stop at any failed precondition, and apply if that is the mode."""

    def work(run: Run, mode: Mode, result: Json) -> None:
        result["changes"] = []
        plan, planned, checks = _checked(make_plan(run), run, mode, result)
        run.writable = mode.writes
        with ExitStack() as turn:
            if mode.writes and planned:
                if line := announcement(run):
                    run.progress(line)
                if plan.exclusive and not turn.enter_context(plan.exclusive()):
                    plan, planned, checks = _checked(make_plan(run), run, mode, result)
            try:
                result.update(plan.apply() if mode.writes else plan.result)
            finally:
                looked = [run.second_looks.get(each.id, each) if each.status == "deferred" else each for each in checks]
                result.update(findings_of(looked))
                changes = _in_order(run.applied, planned) if mode.writes else planned
                result["changes"] = [asdict(change) for change in changes]
                if mode.counts_changes:
                    result.update(changed=bool(changes), diff=diff(changes))

    return work


def _checked(plan: Plan, run: Run, mode: Mode, result: Json) -> tuple[Plan, list[Change], list[Check]]:
    """The plan, the changes that are this task's own, and its preconditions. It raises unless they all hold."""
    planned = [change for change in plan.changes if not run.already_planned(change)]
    checks = _preconditions(run, mode, plan, planned)
    result.update(findings_of(checks))
    if planned and mode is not Mode.LOOK:
        result["scope"] = scope_of(run)
    if error := refusal(checks, check_mode=mode.tolerates_unknown):
        raise error
    if mode.counts_changes and (warnings := list(_warnings(checks))):
        result["warnings"] = warnings
    return plan, planned, checks


def objections_to(stage: Plan, run: Run) -> list[Check]:
    """What stops a later stage of a task that plans again after each. It has the guards that the first stage had."""
    checks = _preconditions(run, Mode.APPLY, stage, stage.changes)
    run.second_looks |= {check.id: check for check in checks}
    return [check for check in checks if blocks(check.status, check_mode=False)]


def _preconditions(run: Run, mode: Mode, plan: Plan, planned: list[Change]) -> list[Check]:
    if plan.changes and not planned:
        # An earlier task makes all of these changes, and was held to their preconditions.
        return []
    writes = [change for change in planned if effect_of(change) not in (Effect.NOTE, Effect.RETURN)]
    checks = [*pin_checks(run, must_know=bool(planned)), *plan.checks, *distinct(guard_checks(plan, planned))]
    if writes and mode is not Mode.LOOK:
        checks += deadline_checks(run)
    checks = [_overridden(check) if run.overrides(check.id) else check for check in checks]
    if mode is Mode.LOOK:
        return [check for check in checks if not isinstance(check, CallerCheck)]
    return checks + _approval(run, mode, plan, writes) if writes else checks


def _approval(run: Run, mode: Mode, plan: Plan, writes: list[Change]) -> list[Check]:
    if run.approved is None:
        if mode is Mode.CHECK or not run.params.get("require_plan"):
            return []
        remedy = "Run with --check, have its report.json approved, and name that in openshift_approved_plan."
        return [APPROVED_PLAN.failed("An approved plan is required, and none was given.", remedy)]
    checks = list(approval(writes, run.approved, plan.pool_of_node))
    if not (approved := run.params.get("approved_scope")):
        return checks
    checks += scope_checks(run, scope_of(run), approved)
    objects = any(check.id == APPROVED_PLAN.id and check.status != "pass" for check in checks)
    checks = [check for check in checks if not (objects and check.status == "pass")]
    return [replace(check, evidence=check.evidence | {"plan_digest": approved["digest"]}) for check in checks]


def execute(work: Work, call: Call) -> Json:
    """The module's result. It has `failure` if the task has failed, and `exception` too if that is our own fault."""
    sweep()
    call.secrets.update(_passwords_in(call.params))
    result: Json = {"changed": False}

    def writer(stream: Stream) -> Callable[[str], None]:
        def write(text: str) -> None:
            line = one_line(masked(text, call.secrets))
            result.setdefault(stream, []).append(line)
            call.listener(stream, line)

        return write

    def on_change(change: Change) -> None:
        call.listener("change", json.dumps(masked(asdict(change), call.secrets), default=str))

    run = Run(call.params, writer("progress"), call.secrets, not call.mode.writes, on_change=on_change)
    run.controller_is_present = call.controller_is_present
    with listening(writer("trace")) if call.trace else nullcontext():
        attempt(work, run, call.mode, result)
    if not call.diff:
        result.pop("diff", None)
    return dict(masked(result, call.secrets))


def attempt(work: Work, run: Run, mode: Mode, result: Json) -> None:
    """Do the work, and put any error into the result."""
    try:
        work(run, mode, result)
    except RunbookError as error:
        result.update(error.result, msg=str(error), failure={"code": error.code})
        if error.unreadable:
            result["failure"]["unreadable"] = True
    except Exception as error:
        cause = f"Unexpected {type(error).__name__}: {error}."
        result.update(
            msg=f"{cause} Please report this as a bug in runbook.openshift. {HOW_TO_TRACE}",
            failure={"code": "internal"},
            exception=traceback.format_exc(),
        )


def severity(result: Json, *, has_written: bool = False) -> Status:
    """The status that a failed task counts as. One that could not look says nothing of the cluster."""
    failure = result.get("failure") or {}
    if failure.get("code") == "findings":
        verdict: Status = result["verdict"]
        return verdict
    unchecked = failure.get("code") == "preflight" and result.get("verdict") == "unknown"
    if (failure.get("unreadable") or unchecked) and not has_written:
        return "unknown"
    return "fail"


def masked(value: Any, secrets: set[str]) -> Any:
    """From 2.22 on, ansible-core hides a secret only on the screen, and results also go into the report."""
    if isinstance(value, dict):
        return {key: masked(each, secrets) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [masked(each, secrets) for each in value]
    if isinstance(value, str):
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            value = value.replace(secret, "********")
    return value


def _passwords_in(value: Any) -> Iterator[str]:
    """Those within addresses, as of a proxy or a BMC. Such an option is not a secret as a whole."""
    if isinstance(value, str):
        yield from re.findall(r"://[^/\s:@]*:([^/\s]+)@", value)
    elif isinstance(value, dict):
        yield from _passwords_in(list(value.values()))
    elif isinstance(value, list):
        for each in value:
            yield from _passwords_in(each)


def _in_order(made: list[Change], planned: list[Change]) -> list[Change]:
    """Changes that were made side by side, in the plan's order."""
    order = {(change.action, change.kind, change.name): index for index, change in enumerate(planned)}
    return sorted(made, key=lambda change: order.get((change.action, change.kind, change.name), len(order)))


def findings_of(checks: list[Check]) -> Json:
    return {"checks": [asdict(check) for check in checks], "verdict": worst(check.status for check in checks)}


def _overridden(check: Check) -> Check:
    if isinstance(check, FirmCheck) or not blocks(check.status, check_mode=False):
        return check
    return replace(check, status="warn", summary=f"Overridden by skip_checks: {check.summary}")


def _warnings(checks: list[Check]) -> Iterator[str]:
    for check in checks:
        if check.status == "warn":
            yield one_line(f"[{check.id}] {check.sentence()}")
        elif check.status == "unknown":
            yield one_line(f"[{check.id}] A real run stops here while this is unknown: {check.sentence()}")


def _query(expression: str | None) -> Callable[[Any], Any] | None:
    if not expression:
        return None
    with needs("jmespath"):
        import jmespath
        from jmespath.exceptions import JMESPathError

    def search(data: Any) -> Any:
        try:
            return jmespath.search(expression, data)
        except (JMESPathError, RecursionError) as error:
            raise InputError(f"The query cannot be used: {error}", "Correct the JMESPath expression.") from error

    return search
