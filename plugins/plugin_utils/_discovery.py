# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The clusters at a provider, as inventory hosts. Nothing here holds a secret."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils._clusters.listing import describe
from ..module_utils._core.dicts import Json, present
from ..module_utils._core.errors import InputError
from ..module_utils._core.run import Run
from ..module_utils._providers.base import Provider
from ..module_utils._providers.model import Cluster
from ..module_utils._providers.registry import provider_of, provider_options
from ._arguments import is_content

_OPTIONS = provider_options(required=("provider",))


def read_source(source: Any) -> Json:
    if not isinstance(source, dict):
        raise InputError("A source is not a dictionary", "Write each as in: {provider: rosa}.")
    secrets = [name for name, value in source.items() if _OPTIONS.get(name, {}).get("no_log") or is_content(value)]
    if secrets:
        raise InputError(
            f"A source holds a secret: {', '.join(secrets)}",
            "Give it through the environment, or give a file's path, so that it reaches no inventory or cache.",
        )
    checked = ArgumentSpecValidator(_OPTIONS).validate(source)
    if checked.error_messages:
        raise InputError(
            f"A source cannot be used: {checked.error_messages[0].partition('. Supported')[0]}", "Correct it."
        )
    return dict(checked.validated_parameters)


def discover(source: Json) -> list[Json]:
    """Each host's `groups` and `variables`. A host signs in as its source does."""
    provider = provider_of(Run(source, lambda _: None))
    shared = {f"openshift_{name}": value for name, value in present(source).items()}
    clusters = [provider.cluster] if provider.cluster_name else provider.clusters()
    return [_host(provider, cluster, shared) for cluster in clusters]


def _host(provider: Provider, cluster: Cluster, shared: Json) -> Json:
    own: Json = {"ansible_connection": "local", "openshift_cluster": cluster.name, "openshift_info": describe(cluster)}
    return {
        "groups": [provider.name, *provider.subgroups_of(cluster)],
        "variables": shared | own | provider.host_variables(cluster),
    }
