# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Running a module in a Python of its own, as on a bastion. This is the one place that knows AnsibleModule."""

from __future__ import annotations

import atexit
import gc
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from .controller import is_present
from .dicts import Json
from .mode import Mode
from .runner import Call, Stream, Work, execute

# The action plugin sets these.
MODE_VARIABLE = "RUNBOOK_MODE"
PROGRESS_VARIABLE = "RUNBOOK_PROGRESS_FILE"
HEARTBEAT_VARIABLE = "RUNBOOK_HEARTBEAT_FILE"
FOLDER_VARIABLE = "RUNBOOK_FOLDER"
TRACING_VARIABLE = "RUNBOOK_TRACING"


def run_module(spec: Json, work: Work) -> None:
    # The SDKs define a million objects, which the collector would walk again and again, and once more at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if folder := os.environ.get(FOLDER_VARIABLE):
        os.chdir(folder)
    module = AnsibleModule(argument_spec=spec, supports_check_mode=True)
    trace = TRACING_VARIABLE in os.environ
    # Every mode but `apply` comes with check mode, so no variable can make a task write.
    mode = Mode.CHECK if module.check_mode else Mode.APPLY
    if module.check_mode and os.environ.get(MODE_VARIABLE) in (Mode.LOOK, Mode.PLAN):
        mode = Mode(os.environ[MODE_VARIABLE])
    heartbeat = Path(os.environ[HEARTBEAT_VARIABLE]) if HEARTBEAT_VARIABLE in os.environ else None
    call = Call(module.params, module.no_log_values, _append, mode, module._diff, trace, partial(is_present, heartbeat))
    result = execute(work, call)
    for warning in result.pop("warnings", []):
        module.warn(warning)
    if "failure" in result:
        module.fail_json(**result)
    module.exit_json(**result)


def _append(stream: Stream, line: str) -> None:
    """The action plugin follows this file. Its folder is gone once the task's `timeout` has passed."""
    if path := os.environ.get(PROGRESS_VARIABLE):
        with suppress(OSError), open(path, "a", encoding="utf-8") as file:
            file.write(f"{stream} {line}\n")
