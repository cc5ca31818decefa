# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

import getpass
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import RunbookError
from ..module_utils._core.input_values import words
from ..modules.report import SPEC
from ..plugin_utils._arguments import cluster_hosts
from ..plugin_utils._record import RunRecord
from ..plugin_utils._report import files, stored, summary, view
from ..plugin_utils._step import finding
from ..plugin_utils._stops import record_failed_task
from ..plugin_utils._variables import ROOT, misspelt, name_checks

files.compile_templates()


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        options, variables = self.validate_argument_spec(SPEC)[1], task_vars or {}
        record = RunRecord.of_this_run()
        if options["stopped_at"] is not None:
            own, no_log = record.host(variables["inventory_hostname"]), bool(self._task.no_log)
            record_failed_task(own, variables, no_log=no_log, title=options["stopped_at"], error=options["error"])
            return {"changed": False}
        folder = Path(options["dest"])
        try:
            self._spare_the_plan(folder, variables)
            if source := options["baseline"].strip():
                files.keep_baseline(record, source, variables)
            if not options["finished"]:
                self._note_misspelt_names(record, variables)
            others = [
                report for source in options["merge"] if source.strip() for report in stored.read(source, variables)
            ]
            for source in (each for each in options["merge_if_present"] if stored.exists(each, variables)):
                others += stored.read(source, variables)
            target = files.ReportTarget(
                str(folder.absolute()),
                options["title"],
                variables["ansible_check_mode"],
                options["customer"].strip(),
                files.logo_address(options["logo"]),
                options["junit_fail_on"],
                self._provenance(variables),
            )
            expected = words(options["expected"]) + (cluster_hosts(variables) if options["expect_clusters"] else [])
            report, paths = files.write(record, target, options["finished"], others, expected)
        except RunbookError as error:
            return {"failed": True, "msg": str(error)}
        except OSError as error:
            message = f"The report cannot be written to {folder} ({error.strerror}). Set report_dir to another."
            return {"failed": True, "msg": message}
        if options["finished"]:
            hosts = [each["name"] for each in report["clusters"]] if others else variables["ansible_play_hosts_all"]
            if options["print"] and not report["check_mode"]:
                Display().display(Path(paths["md"]).read_text("utf-8"))
            Display().display("\n".join(summary.lines(view.arrange(report), hosts, folder, whole=options["print"])))
        artifact = stored.artifact(report, options["artifact"])
        result = {"changed": False, "verdict": report["verdict"], "files": paths, "artifact": artifact}
        if options["set_stats"]:
            result["ansible_stats"] = {"data": artifact, "per_host": False, "aggregate": False}
        return result

    def _provenance(self, variables: Json) -> Json:
        def text(name: str) -> str:
            value = self._templar.template(variables.get(name))
            return "" if value is None else str(value).strip()

        return {
            "user": text("awx_user_name") or _account(),
            "ticket": text("openshift_change_ticket"),
            "collection_version": _collection_version(),
            "valid_hours": text("openshift_plan_valid_hours"),
        }

    def _note_misspelt_names(self, record: RunRecord, variables: Json) -> None:
        """Here, since a host whose only declaration is misspelt has no other task."""
        for host in variables["ansible_play_hosts_all"]:
            own = variables["hostvars"].raw_get(host)
            for check in name_checks(misspelt(own, self._templar.template(own.get("openshift_own_variables")))):
                record.host(host).save(finding(host, "Read the host's variables", check))
                Display().warning(f"[{host}] {check.sentence()}")

    def _spare_the_plan(self, folder: Path, variables: Json) -> None:
        plan = str(self._templar.template(variables.get("openshift_approved_plan")) or "").strip()
        if plan and Path(plan).expanduser().resolve() == (folder / "report.json").resolve():
            raise RunbookError(
                f"This run's report would overwrite the approved plan, {plan}",
                "Copy the plan to another name, or set report_dir to another folder.",
            )


def _account() -> str:
    """A container may run under a uid that has no name."""
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "unknown"


def _collection_version() -> str:
    """An installed collection has a manifest, and a checkout has galaxy.yml."""
    if (ROOT / "MANIFEST.json").exists():
        return str(json.loads((ROOT / "MANIFEST.json").read_bytes())["collection_info"]["version"])
    return str(yaml.safe_load((ROOT / "galaxy.yml").read_bytes())["version"])
