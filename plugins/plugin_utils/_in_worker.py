# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Running a module from Ansible's worker, which saves packing it, starting a Python and importing its libraries."""

from __future__ import annotations

import gc
import json
import os
import sys
from collections.abc import Mapping, MutableMapping, Set
from contextlib import suppress
from datetime import date
from importlib import import_module
from pathlib import Path
from types import GeneratorType, ModuleType, NoneType
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.errors import UnsupportedError

from ..module_utils._core.dicts import Json
from ..module_utils._core.mode import Mode
from ..module_utils._core.runner import Call, Listener, execute, masked
from ._fork import Send, call_in_fork

# On macOS a process that has forked crashes in the system's libraries, for example when it asks for the proxy.
POSSIBLE = sys.platform == "linux"

# The libraries of the modules that have each option.
_LIBRARIES = {
    "kubeconfig": ("kubernetes", "msgspec", "requests"),
    "management_kubeconfig": ("kubernetes", "msgspec", "requests"),
    "hub_kubeconfig": ("kubernetes", "msgspec", "requests"),
    "ocm_token": ("requests",),
    "subscription_id": ("azure.identity", "azure.mgmt.compute", "azure.mgmt.redhatopenshifthcp"),
    "rotated_certificates": ("cryptography.x509",),
    "node_selector": ("ruamel.yaml",),
}
_NETWORK_LIBRARIES = ("network.operations", "privatedns", "dns", "msi", "authorization", "resource.resources")
_COMMON_TYPES = (str, bytes, int, float, bool, list, tuple, set, NoneType, GeneratorType, map, filter)
# Only a new Python would obey these.
_READ_AT_START = ("PYTHON", "LD_", "OPENSSL_")


def preload(name: str, spec: Json) -> None:
    """Import a module's libraries before Ansible forks its workers. This opens no connection and starts no thread."""
    libraries = [library for option, own in _LIBRARIES.items() if option in spec for library in own]
    if name.startswith(("aro_hcp_", "hosted_cluster", "hypershift_operator_", "oidc_issuer", "private_link")):
        libraries += [f"azure.mgmt.{part}" for part in _NETWORK_LIBRARIES]
    for library in libraries if POSSIBLE else ():
        # The module names a library that is missing or broken, if it turns out to need it.
        with suppress(Exception):
            import_module(library)
    # The first such question about a type visits each of the SDKs' thousands of models, and its answer is kept.
    for kind in _COMMON_TYPES:
        issubclass(kind, Mapping)
        issubclass(kind, MutableMapping)
    # All that was imported stays. A worker's collector would copy each page of it that it walks.
    gc.freeze()


def is_own_python(interpreter: str, environment: Mapping[str, str]) -> bool:
    """The Pythons of two virtual environments are links to one file, so the folder has to be the same too."""
    if any(name.startswith(_READ_AT_START) for name in environment):
        return False
    theirs, ours = Path(interpreter), Path(sys.executable)
    return theirs.parent.resolve() == ours.parent.resolve() and theirs.resolve() == ours.resolve()


def run_in_worker(
    module: ModuleType,
    task: Any,
    mode: Mode,
    folder: str,
    environment: Mapping[str, str],
    listener: Listener,
    trace: bool,
) -> Json:
    arguments = json.loads(json.dumps(task.args, default=_plain))

    def run(send: Send) -> Json:
        os.chdir(folder)
        validated = ArgumentSpecValidator(module.SPEC).validate(arguments)
        secrets = set(validated._no_log_values)
        if validated.errors.errors:
            message = validated.errors.msg
            if isinstance(validated.errors[0], UnsupportedError):
                message = f"Unsupported parameters for ({task.action}) module: {message}"
            return {"changed": False, "failed": True, "msg": masked(message, secrets)}
        call = Call(validated.validated_parameters, secrets, send, mode, bool(task.diff), trace)
        result = execute(module.WORK, call)
        if "failure" in result:
            result["failed"] = True
        return result

    def receive(stream: Any, line: str) -> None:
        listener(stream, line)

    return dict(call_in_fork(run, receive, environment))


def _plain(value: Any) -> Any:
    """A value as it would reach a module in a Python of its own. The text of a vaulted value is its clear text."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return list(value)
    if isinstance(value, date):
        return value.isoformat()
    return str(value)
