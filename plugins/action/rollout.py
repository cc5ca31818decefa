# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

from contextlib import suppress
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._audit.looks import CLUSTER_NAMED
from ..module_utils._core.accepted import read_acceptances
from ..module_utils._core.checks import problems
from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import InputError, RunbookError
from ..module_utils._core.input_values import one_of
from ..module_utils._core.text import listing
from ..modules.rollout import SPEC
from ..plugin_utils._launcher import as_text, failed
from ..plugin_utils._record import HostRecord, RunRecord
from ..plugin_utils._rollout import CANARY, Entrant, Preflight, Rollout
from ..plugin_utils._runbooks import narrowed_by_tags, note_declared
from ..plugin_utils._step import OWN_CHECK
from ..plugin_utils._stops import record_failed_task
from ..plugin_utils._verdict import (
    Scope,
    forget_drift,
    has_drift_noted,
    judge,
    note_accepted,
    note_drift,
    planned_changes,
)

_read_stage = one_of("production_stage", "all", "canary", "rollout")


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        self._options, self._variables = self.validate_argument_spec(SPEC)[1], task_vars or {}
        run = RunRecord.of_this_run()
        self._rollout = Rollout(run)
        steps = {
            "planned": self._planned,
            "refused": self._refused,
            "order": self._order,
            "admit": self._admit,
            "verified": self._verified,
            "failed": self._failed,
            "end": self._end,
        }
        try:
            return {"changed": False} | steps[self._options["step"]](run.host(self._variables["inventory_hostname"]))
        except RunbookError as error:
            return dict(as_text(failed(error)))

    def _planned(self, record: HostRecord) -> Json:
        stage = _read_stage(self._options["stage"])
        has_changes, check_mode = bool(planned_changes(record.latest_plan())), self._variables["ansible_check_mode"]
        self._note_what_is_left(record)
        note_accepted(record, read_acceptances(self._options["accepted"]))
        own = [check for step in record.steps if step.module == OWN_CHECK for check in step.shown().checks]
        if has_changes and (found := problems(own, self._options["fail_on"], check_mode=check_mode)):
            raise RunbookError(f"The cluster was not changed. {' '.join(found)}", code="preflight")
        changing = has_changes and not check_mode
        self._enter(record, stage, "changing" if changing else "unchanged")
        return {"changing": changing}

    def _refused(self, record: HostRecord) -> Json:
        record_failed_task(record, self._variables, no_log=bool(self._task.no_log))
        self._note_what_is_left(record)
        stage = "all"
        # It may be the very cause of the failure.
        with suppress(InputError):
            stage = _read_stage(self._options["stage"])
        self._enter(record, stage, "failed")
        return {}

    def _enter(self, record: HostRecord, stage: str, preflight: Preflight) -> None:
        self._rollout.enter(Entrant(record.name, self._options["canary"].strip(), stage, preflight))
        note_declared(record, lambda name: self._templar.template(self._variables.get(name)))

    def _order(self, _record: HostRecord) -> Json:
        lookup = self._shared_loader_obj.lookup_loader.get(
            "ansible.builtin.inventory_hostnames", loader=self._loader, templar=self._templar
        )
        hosts = self._variables["ansible_play_hosts_all"]
        turns = self._rollout.put_in_order(hosts, lambda pattern: lookup.run([pattern], self._variables))
        return {"canaries": turns.canaries, "rest": turns.rest}

    def _admit(self, record: HostRecord) -> Json:
        batch = self._variables["ansible_play_batch"]
        if stopped := self._rollout.admit(record.name, batch, self._options["max_failures"]):
            Display().display(f"[{record.name}] Not changed, since the rollout has stopped at {listing(stopped)}.")
        else:
            forget_drift(record)
        return {"admitted": not stopped, "is_canary": self._rollout.is_canary(record.name)}

    def _verified(self, record: HostRecord) -> Json:
        note_drift(record, narrowed_by_tags(self._variables), fails=self._options["drift_fails"])
        note_accepted(record, read_acceptances(self._options["accepted"]))
        verdict = judge(record, Scope(), self._options["fail_on"], check_mode=self._variables["ansible_check_mode"])
        if verdict.get("failed"):
            return verdict
        checks = [check.id for step in record.steps for check in step.checks]
        if self._rollout.is_canary(record.name) and CLUSTER_NAMED.id in checks:
            raise RunbookError(f"[{CANARY.id}] This canary is no cluster", "Correct production_canary.")
        # A task that has not waited has not shown yet that its change is sound.
        is_under_way = any(step.mode.writes and step.facts.get("finished") is False for step in record.steps)
        self._rollout.count_success(record.name, proven=not is_under_way)
        return {}

    def _failed(self, record: HostRecord) -> Json:
        record_failed_task(record, self._variables, no_log=bool(self._task.no_log))
        if not has_drift_noted(record):
            self._note_what_is_left(record)
        self._rollout.count_failure(record.name)
        return {}

    def _note_what_is_left(self, record: HostRecord) -> None:
        """In check mode the report is the plan itself."""
        if not self._variables["ansible_check_mode"]:
            note_drift(record, narrowed_by_tags(self._variables))

    def _end(self, record: HostRecord) -> Json:
        if not self._rollout.has_failed(record.name):
            return {}
        return judge(record, Scope(), "warn", check_mode=False) | {"failed": True}
