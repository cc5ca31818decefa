# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._core.data import Json
from ..modules.report import SPEC
from ..plugin_utils._evidence import Evidence
from ..plugin_utils._report import files


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        options, variables = self.validate_argument_spec(SPEC)[1], task_vars or {}
        evidence = Evidence.of_this_run()
        if options["stopped_at"] is not None:
            evidence.stopped(variables["inventory_hostname"], options["stopped_at"], options["error"])
            return {"changed": False}

        target = files.Target(str(Path(options["dest"]).absolute()), options["title"], variables["ansible_check_mode"])
        try:
            verdict, paths = files.write(evidence, target, finished=options["finished"])
        except OSError as error:
            message = f"The report cannot be written to {target.folder} ({error.strerror}). Set report_dir to another."
            return {"failed": True, "msg": message}
        if options["finished"]:
            Display().display(f"Verdict: {verdict}. The report is in {Path(options['dest']) / 'report.html'}")
        return {"changed": False, "verdict": verdict, "files": paths}
