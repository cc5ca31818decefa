# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The one place that knows AnsibleModule: every module is a call of `run_info` or `run_change`."""

from __future__ import annotations

import atexit
import gc
import os
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .approval import approval
from .checks import Check, blocks, refusal, worst
from .data import Json, one_line
from .errors import InputError, RunbookError, needs
from .plan import Change, Plan, diff
from .run import Run

PROGRESS_VARIABLE = "RUNBOOK_PROGRESS_FILE"
FOLDER_VARIABLE = "RUNBOOK_FOLDER"

INFO_OPTIONS: Json = {"query": {"type": "str"}}
CHANGE_OPTIONS: Json = {
    "skip_checks": {"type": "list", "elements": "str", "default": []},
    "wait_timeout": {"type": "int", "default": 3600},
    "approved_changes": {"type": "list", "elements": "dict"},
}
WAIT_OPTIONS: Json = {"wait": {"type": "bool", "default": True}}


def run_info(spec: Json, look: Callable[[Run], tuple[Json, list[Check]]], subject: str | None = None) -> None:
    """Run a read-only module. `query` is applied to the key `subject` of its result, or else to all of it."""

    def work(_module: AnsibleModule, run: Run, result: Json) -> None:
        query = _query(run.params["query"])
        facts, checks = look(run)
        result.update(facts, **_findings(checks))
        if query:
            result["query_result"] = query(facts[subject] if subject else dict(result))

    _execute(spec, work)


def run_change(spec: Json, make_plan: Callable[[Run], Plan]) -> None:
    """Run a changing module: plan, stop at any failed precondition, and apply unless in check mode."""

    def work(module: AnsibleModule, run: Run, result: Json) -> None:
        result["changes"] = []
        plan = make_plan(run)
        checks = [_overridden(check) if run.overrides(check.id) else check for check in plan.checks]
        planned = [change for change in plan.changes if not run.foresees(change)]
        if run.approved is not None:
            checks += approval(planned, run.approved)
        result.update(_findings(checks))
        _enforce(module, checks)
        try:
            run.writable = not module.check_mode
            result.update(plan.result if module.check_mode else plan.apply())
        finally:
            looked = [run.second_looks.get(each.id, each) if each.status == "deferred" else each for each in checks]
            result.update(_findings(looked))
            changes = planned if module.check_mode else _in_order(run.applied, planned)
            result.update(changed=bool(changes), changes=[asdict(change) for change in changes])
            if module._diff:
                result["diff"] = diff(changes)

    _execute(spec, work)


def _execute(spec: Json, work: Callable[[AnsibleModule, Run, Json], None]) -> None:
    # The SDKs define a million objects, which the collector would walk again and again, and once more at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if folder := os.environ.get(FOLDER_VARIABLE):
        os.chdir(folder)
    module = AnsibleModule(argument_spec=spec, supports_check_mode=True)
    module.no_log_values.update(_passwords_in(module.params))
    result: Json = {"changed": False}

    def say(text: str) -> None:
        line = one_line(_masked(text, module.no_log_values))
        result.setdefault("progress", []).append(line)
        # The action plugin follows this file. Its folder is gone once the task's `timeout` has passed.
        if path := os.environ.get(PROGRESS_VARIABLE):
            with suppress(OSError), open(path, "a", encoding="utf-8") as file:
                file.write(f"{line}\n")

    exception = None
    try:
        work(module, Run(module.params, say, module.no_log_values, module.check_mode), result)
    except RunbookError as error:
        result.update(
            error.result,
            msg=str(error),
            failure={"code": error.code, **({"unreadable": True} if error.unreadable else {})},
        )
    except Exception as error:
        exception = traceback.format_exc()
        result.update(
            msg=f"Unexpected {type(error).__name__}: {error}. Please report this as a bug in runbook.openshift.",
            failure={"code": "internal"},
        )
    result, exception = _masked([result, exception], module.no_log_values)
    if "failure" in result:
        module.fail_json(exception=exception, **result) if exception else module.fail_json(**result)
    module.exit_json(**result)


def _passwords_in(value: Any) -> Iterator[str]:
    """Those within addresses, as of a proxy or a BMC. Such an option is not a secret as a whole."""
    if isinstance(value, str):
        yield from re.findall(r"://[^/\s:@]*:([^/\s]+)@", value)
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _passwords_in(each)


def _masked(value: Any, secrets: set[str]) -> Any:
    """From 2.22 on, ansible-core hides a secret only on the screen, and results also go into the report."""
    if isinstance(value, dict):
        return {key: _masked(each, secrets) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(each, secrets) for each in value]
    for secret in sorted(filter(None, secrets), key=len, reverse=True) if isinstance(value, str) else ():
        value = value.replace(secret, "********")
    return value


def _in_order(made: list[Change], planned: list[Change]) -> list[Change]:
    """Changes that were made side by side, in the plan's order."""
    order = {(change.action, change.kind, change.name): index for index, change in enumerate(planned)}
    return sorted(made, key=lambda change: order.get((change.action, change.kind, change.name), len(order)))


def _findings(checks: list[Check]) -> Json:
    return {"checks": [asdict(check) for check in checks], "verdict": worst(check.status for check in checks)}


def _overridden(check: Check) -> Check:
    if not blocks(check.status, check_mode=False):
        return check
    return replace(check, status="warn", summary=f"Overridden by skip_checks: {check.summary}")


def _enforce(module: AnsibleModule, checks: list[Check]) -> None:
    if error := refusal(checks, check_mode=module.check_mode):
        raise error
    for check in checks:
        if check.status == "warn":
            module.warn(one_line(f"[{check.id}] {check.sentence()}"))
        elif check.status == "unknown":
            module.warn(one_line(f"[{check.id}] A real run stops here while this is unknown: {check.sentence()}"))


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
