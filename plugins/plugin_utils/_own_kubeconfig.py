# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A host's sign-in as a file, for a user's own tasks."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._clients.kube_tunnel import TUNNEL_OPTIONS
from ..module_utils._clients.program import standalone_kubeconfig
from ..module_utils._clusters.access import named_cluster
from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import InputError, RunbookError
from ..module_utils._core.files import write_atomically
from ..module_utils._core.run import Run
from ..module_utils._core.scope import pin_checks
from ._arguments import from_host_variables, hide_contents
from ._record import RunRecord
from ._step import digest

_SPEC = KUBE_OPTIONS | TUNNEL_OPTIONS
# A token from a credential plugin or a hub does not last.
_SECONDS_KEPT = 120


def kubeconfig_of(variables: Json, template: Callable[[Any], Any]) -> Path:
    arguments = hide_contents(_SPEC, from_host_variables(_SPEC, {}, variables, template))
    pinned = template(variables.get("openshift_cluster_id"))
    path = RunRecord.of_this_run().folder / f"kubeconfig-{digest(arguments, pinned)}"
    if path.exists() and time.time() - path.stat().st_mtime < _SECONDS_KEPT:
        return path
    checked = ArgumentSpecValidator(_SPEC).validate(arguments)
    if checked.error_messages:
        raise InputError(f"The host's sign-in cannot be used: {checked.error_messages[0]}", "Correct that variable.")
    if checked.validated_parameters["port_forward"]:
        remedy = "Run from a network that reaches the cluster's API, and give openshift_kubeconfig."
        raise InputError("A cluster that is reached through openshift_port_forward has no kubeconfig to give", remedy)
    run = Run(checked.validated_parameters | {"cluster_id": pinned}, lambda _line: None)
    kube = named_cluster(run)
    for check in pin_checks(run, must_know=True):
        if check.status != "pass":
            raise RunbookError(check.summary, check.remedy)
    write_atomically(path, standalone_kubeconfig(kube), 0o600)
    return path
