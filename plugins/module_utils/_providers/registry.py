# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The providers, by the name that the `provider` option gives them."""

from __future__ import annotations

from .._core.dicts import Json
from .._core.errors import InputError
from .._core.run import Run
from .aro_hcp.provider import AroHcp
from .base import CLUSTER_OPTIONS, ClusterOptions, Provider
from .hypershift.provider import HyperShift
from .rosa.provider import Rosa

PROVIDERS: dict[str, type[Provider]] = {provider.name: provider for provider in (AroHcp, Rosa, HyperShift)}


def provider_options(*, required: tuple[str, ...] = ("provider", "cluster")) -> Json:
    """The options that name a cluster at a provider, and those that sign in there."""
    options = {name: spec | {"required": name in required} for name, spec in CLUSTER_OPTIONS.items()}
    options["provider"]["choices"] = list(PROVIDERS)
    for provider in PROVIDERS.values():
        options |= provider.option_spec
    return options


def inventory_groups() -> dict[str, str]:
    """For each group, the provider of its hosts."""
    return {group: name for name, provider in PROVIDERS.items() for group in (name, *provider.subgroups)}


def names_provider(run: Run) -> bool:
    """For a task that also works on a standalone cluster."""
    options = run.options(ClusterOptions)
    if options["provider"] and not (options["cluster"] or "").strip():
        raise InputError("provider was given without cluster", "Give both, or neither for a standalone cluster.")
    return bool(options["provider"])


def provider_of(run: Run) -> Provider:
    """For a task that names one."""
    provider = PROVIDERS[run.options(ClusterOptions)["provider"] or ""]
    return run.once(Provider, lambda: provider(run))
