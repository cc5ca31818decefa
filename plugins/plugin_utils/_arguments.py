# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Module arguments that the control node supplies or rewrites."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils._clients.kube_config import KUBE_OPTIONS
from ..module_utils._core.dicts import Json
from ..module_utils._core.input_files import content_option
from ..module_utils._providers.registry import inventory_groups, provider_options

HOST_OPTIONS = (*provider_options(), *KUBE_OPTIONS)
# The provider of a host that names none.
GROUPS = inventory_groups()
HUB_GROUP = "acm"
# What no path looks like: several lines, JSON, an SSH public key, or a long encoded text.
_CONTENT = re.compile(r"\n|^\ufeff?\{|^(ssh|ecdsa|sk)-\S+ AAAA|^.{400}")


def from_host_variables(spec: Json, stated: Json, variables: Json, template: Callable[[Any], Any]) -> Json:
    """The option `x` for each host variable `openshift_x` that says which cluster is meant or how to sign in.

    Roles could pass these through `module_defaults`, but that would hide the defaults that a user's play sets.
    """
    values = {name: template(variables.get(f"openshift_{name}")) for name in HOST_OPTIONS if name in spec}
    given = {name: value for name, value in values.items() if value not in (None, "")}
    if "provider" in spec and (group := next((name for name in GROUPS if name in variables["group_names"]), None)):
        given.setdefault("provider", GROUPS[group])
    if "provider" in given or "provider" in stated or ("cluster" in spec and "provider" not in spec):
        given.setdefault("cluster", variables["inventory_hostname"])
    else:
        given.pop("cluster", None)
    return given | stated


def cluster_hosts(variables: Json) -> list[str]:
    """The hosts of the play that are in a group of clusters."""
    clusters = {host for group in (*GROUPS, HUB_GROUP, "on_premises") for host in variables["groups"].get(group, [])}
    return [host for host in variables["ansible_play_hosts_all"] if host in clusters]


def is_content(value: Any) -> bool:
    return isinstance(value, Mapping) or bool(_CONTENT.search(str(value).strip()))


def hide_contents(spec: Json, arguments: Json) -> Json:
    """Move each file that was given as content to the option that Ansible keeps out of its logs."""
    hidden = {}
    for name, value in arguments.items():
        if content_option(name) in spec and is_content(value):
            hidden[content_option(name)] = json.dumps(value, default=str) if isinstance(value, Mapping) else str(value)
        else:
            hidden.setdefault(name, value)
    return hidden
