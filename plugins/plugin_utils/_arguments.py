# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Module arguments that the control node supplies or rewrites."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.data import Json
from ..module_utils._providers.registry import provider_options

HOST_OPTIONS = (*provider_options(), *KUBE_OPTIONS)


def from_host_variables(spec: Json, variables: Json, template: Callable[[Any], Any]) -> Json:
    """The option `x` for each host variable `openshift_x` that says which cluster is meant or how to sign in.

    Roles could pass these through `module_defaults`, but that would hide the defaults that a user's play sets.
    """
    values = {name: template(variables.get(f"openshift_{name}")) for name in HOST_OPTIONS if name in spec}
    given = {name: value for name, value in values.items() if value not in (None, "")}
    if "provider" in given:
        given.setdefault("cluster", variables["inventory_hostname"])
    else:
        given.pop("cluster", None)
    return given


def hide_kubeconfig(arguments: Json) -> Json:
    """Move a kubeconfig that was given as content to the option that Ansible keeps out of its logs."""
    value = arguments.get("kubeconfig")
    if isinstance(value, Mapping):
        content = json.dumps(value, default=str)
    elif "\n" in str(value).strip() or str(value).lstrip().startswith("{"):
        content = str(value)
    else:
        return arguments
    return {name: each for name, each in arguments.items() if name != "kubeconfig"} | {"kubeconfig_content": content}
