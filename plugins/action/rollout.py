# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._audit.looks import CLUSTER_NAMED
from ..module_utils._core.accepted import read_acceptances
from ..module_utils._core.checks import problems
from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import InputError, RunbookError
from ..module_utils._core.text import listing
from ..modules.rollout import SPEC
from ..plugin_utils._launcher import as_text, failed
from ..plugin_utils._record import HostRecord, RunRecord
from ..plugin_utils._rollout import CANARY, Entrant, Rollout
from ..plugin_utils._runbooks import narrowed_by_tags, note_declared
from ..plugin_utils._step import OWN_CHECK
from ..plugin_utils._stops import record_failed_task
from ..plugin_utils._verdict import Scope, judge, note_accepted, note_drift, planned_changes


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        self._options, self._variables = self.validate_argument_spec(SPEC)[1], task_vars or {}
        run = RunRecord.of_this_run()
        self._rollout = Rollout(run)
        steps = {
            "begin": self._begin,
            "enter": self._enter,
            "planned": self._planned,
            "order": self._order,
            "admit": self._admit,
            "passed": self._passed,
            "failed": self._failed,
            "review": self._review,
            "end": self._end,
        }
        return {"changed": False} | steps[self._options["step"]](run.host(self._variables["inventory_hostname"]))

    def _begin(self, _record: HostRecord) -> Json:
        self._rollout.begin()
        return {}

    def _enter(self, record: HostRecord) -> Json:
        self._rollout.enter(Entrant(record.name, self._options["canary"].strip(), self._options["stage"]))
        note_declared(record, lambda name: self._templar.template(self._variables.get(name)))
        return {}

    def _planned(self, record: HostRecord) -> Json:
        has_changes, check_mode = bool(planned_changes(record.latest_plan())), self._variables["ansible_check_mode"]
        try:
            note_accepted(record, read_acceptances(self._options["accepted"]))
        except InputError as error:
            return failed(error)
        own = [check for step in record.steps if step.module == OWN_CHECK for check in step.shown().checks]
        if has_changes and (found := problems(own, self._options["fail_on"], check_mode=check_mode)):
            refusal = RunbookError(f"The cluster was not changed. {' '.join(found)}", code="preflight")
            return dict(as_text(failed(refusal)))
        changing = has_changes and not check_mode
        self._rollout.note_plan(record.name, changing=changing)
        return {"changing": changing}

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
        return {"admitted": not stopped}

    def _passed(self, record: HostRecord) -> Json:
        checks = [check.id for step in record.steps for check in step.checks]
        if self._rollout.is_canary(record.name) and CLUSTER_NAMED.id in checks:
            return {"failed": True, "msg": f"[{CANARY.id}] This canary is no cluster. Correct production_canary."}
        # A task that has not waited has not shown yet that its change is sound.
        is_under_way = any(step.mode.writes and step.facts.get("finished") is False for step in record.steps)
        self._rollout.count_success(record.name, proven=not is_under_way)
        return {}

    def _failed(self, record: HostRecord) -> Json:
        record_failed_task(record, self._variables, no_log=bool(self._task.no_log))
        self._rollout.count_failure(record.name)
        return {}

    def _review(self, record: HostRecord) -> Json:
        """In check mode the report is the plan itself."""
        if not self._variables["ansible_check_mode"]:
            note_drift(record, narrowed_by_tags(self._variables))
        return {}

    def _end(self, record: HostRecord) -> Json:
        if not self._rollout.has_failed(record.name):
            return {}
        return judge(record, Scope(), "warn", check_mode=False) | {"failed": True}
