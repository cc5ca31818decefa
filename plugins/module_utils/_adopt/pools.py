# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A cluster's pools, as entries of `openshift_nodepools`."""

from __future__ import annotations

import re

from .._clients.kube import Kube, Resource
from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.text import listing
from .._kube_objects import kata
from .._kube_objects.nodes import name_of
from .._kube_objects.owners import managing_tool
from .._nodepools.resolve_spec import with_kata
from .._nodepools.spec import SETTING_OPTIONS
from .._providers.base import Provider
from .._providers.model import Pool

SOLE_MANAGER = Rule("sole_manager", "No pool shows that Terraform, a GitOps tool or Hive manages it.")

_MACHINE_SETS = Resource("machinesets", "machine.openshift.io", "v1beta1", "openshift-machine-api")
# Words in a tag, and the tool that they stand for.
_TAGGED = {"terraform": "Terraform", "opentofu": "OpenTofu", "crossplane": "Crossplane", "pulumi": "Pulumi"}
_REMEDY = "Let one tool manage each pool. Use this inventory only to audit, or take the pool out of the other tool."


def entry_of(pool: Pool, provider: Provider) -> Json:
    """The version is left out. A listed version would turn every later upgrade into drift."""
    has_kata = kata.LABEL in pool.settings.get("labels", {})
    settings: Json = dict(pool.settings | with_kata({}, pool.settings, False))
    usual = {**provider.default_settings(), "channel_group": provider.traits.channel_group}
    entry: Json = {"name": pool.name}
    for name in SETTING_OPTIONS:
        value = settings.get(name)
        is_blank = value is None or value in ("", [], {})
        if name in provider.traits.settings and name != "version" and not is_blank and value != usual.get(name):
            entry[name] = value
    if "taints" in entry:
        entry["taints"] = [{key: value for key, value in taint.items() if value} for taint in entry["taints"]]
    return entry | ({"kata": True} if has_kata else {})


def other_manager(pool: Pool) -> str | None:
    """The tool and the sign of it."""
    if pool.managed_by:
        return pool.managed_by
    for key, value in pool.settings.get("tags", {}).items():
        words = re.findall(r"[a-z]+", f"{key} {value}".lower())
        if tool := next((_TAGGED[word] for word in words if word in _TAGGED), None):
            return f"{tool} (tag {key})"
    return None


def machine_set_managers(kube: Kube) -> dict[str, str]:
    """For a cluster without a provider. We do not manage MachineSets, but whoever does makes its nodes."""
    machine_sets = kube.items(_MACHINE_SETS) if kube.serves(_MACHINE_SETS) else []
    return {name_of(each): tool for each in machine_sets if (tool := managing_tool(each))}


def managers_check(noun: str, managers: dict[str, str]) -> Check:
    if not managers:
        return SOLE_MANAGER.passed(f"No {noun} shows that another tool manages it.")
    described = listing((f"{name} by {tool}" for name, tool in managers.items()), 20)
    return SOLE_MANAGER.warned(f"Another tool seems to manage a {noun}: {described}.", _REMEDY, objects=list(managers))
