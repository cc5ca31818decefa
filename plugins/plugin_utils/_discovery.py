# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The clusters at a provider or on a hub, as inventory hosts. Nothing here holds a secret."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils._clients.azure_subscriptions import ALL, has_no_such_resources, subscriptions
from ..module_utils._clients.hub import managed_clusters, open_hub
from ..module_utils._clients.kube_config import HUB_OPTIONS
from ..module_utils._clients.kubeconfig_files import address_of
from ..module_utils._clusters.listing import describe
from ..module_utils._core.dicts import Json, present
from ..module_utils._core.errors import ApiError, InputError
from ..module_utils._core.jobs import in_parallel
from ..module_utils._core.run import Run
from ..module_utils._kube_objects import managed_clusters as on_hub
from ..module_utils._providers.base import Provider
from ..module_utils._providers.model import Cluster
from ..module_utils._providers.registry import provider_of, provider_options
from ._arguments import HUB_GROUP, is_content

_PROVIDER_OPTIONS = provider_options(required=("provider",))


def read_source(source: Any) -> Json:
    if not isinstance(source, dict):
        raise InputError("A source is not a dictionary", "Write each as in: {provider: rosa}.")
    is_hub = "provider" not in source and bool(source.keys() & HUB_OPTIONS.keys())
    options = HUB_OPTIONS if is_hub else _PROVIDER_OPTIONS
    secrets = [name for name, value in source.items() if options.get(name, {}).get("no_log") or is_content(value)]
    if secrets:
        raise InputError(
            f"A source holds a secret: {', '.join(secrets)}",
            "Give it through the environment, or give a file's path, so that it reaches no inventory or cache.",
        )
    checked = ArgumentSpecValidator(options).validate(source)
    if checked.error_messages:
        raise InputError(
            f"A source cannot be used: {checked.error_messages[0].partition('. Supported')[0]}", "Correct it."
        )
    return dict(checked.validated_parameters)


def discover_all(sources: list[Json]) -> list[Json]:
    """Each host's `groups` and `variables`. A cluster that a provider and a hub both have is one host."""
    found = [host for hosts in in_parallel(_discover, sources) for host in hosts]
    hosts = [host for host in found if HUB_GROUP not in host["groups"]]
    by_identity = {key: host for host in hosts for key in _identities(host)}
    for managed in (host for host in found if HUB_GROUP in host["groups"]):
        twin = next((by_identity[key] for key in _identities(managed) if key in by_identity), None)
        if twin is None:
            hosts.append(managed)
        elif HUB_GROUP not in twin["groups"]:
            twin["groups"].append(HUB_GROUP)
            twin["variables"] = managed["variables"] | twin["variables"]
    return hosts


def _identities(host: Json) -> list[str]:
    """ARO HCP does not tell a cluster's own ID, so there the address has to do."""
    variables, info = host["variables"], host["variables"]["openshift_info"]
    keys = (variables.get("openshift_cluster_id"), info.get("external_id"), address_of(info["api_url"] or ""))
    return [key.lower() for key in keys if key]


def _discover(source: Json) -> list[Json]:
    """A host signs in as its source does."""
    if "provider" not in source:
        return _on_hub(source)
    if (source["subscription_id"] or "").strip().lower() != ALL:
        return _at_provider(source)
    if source["provider"] != "aro_hcp" or source["cluster"] or source["resource_group"]:
        remedy = "Use it with provider aro_hcp, and without cluster and resource_group."
        raise InputError(f"A source cannot have subscription_id: {ALL} here", remedy)
    each_own = [source | {"subscription_id": own} for own in subscriptions(_run(source | {"subscription_id": None}))]
    return [host for hosts in in_parallel(_in_subscription, each_own) for host in hosts]


def _in_subscription(source: Json) -> list[Json]:
    try:
        return _at_provider(source)
    except ApiError as error:
        if has_no_such_resources(error):
            return []
        raise


def _at_provider(source: Json) -> list[Json]:
    provider = provider_of(_run(source))
    clusters = [provider.cluster] if provider.cluster_name else provider.clusters()
    return [_host(provider, cluster, _shared(source)) for cluster in clusters]


def _host(provider: Provider, cluster: Cluster, shared: Json) -> Json:
    own: Json = {"openshift_cluster": cluster.name, "openshift_info": describe(cluster)}
    own |= present({"openshift_context_server": cluster.api_url})
    return {
        "groups": [provider.name, *provider.subgroups_of(cluster)],
        "variables": shared | own | provider.host_variables(cluster),
    }


def _on_hub(source: Json) -> list[Json]:
    """One that is unavailable stays, so that a run reports it."""
    hosts = []
    for cluster in filter(on_hub.may_be_openshift, managed_clusters(open_hub(_run(source)))):
        info = on_hub.describe(cluster)
        own = {
            "openshift_hub_cluster": info["name"],
            "openshift_cluster_id": on_hub.claim(cluster, "id.openshift.io"),
            "openshift_context_server": info["api_url"],
            "openshift_info": info,
        }
        if (source["hub_cluster"] or "").strip().lower() in ("", info["name"]):
            hosts.append({"groups": [HUB_GROUP], "variables": _shared(source) | present(own)})
    return hosts


def _shared(source: Json) -> Json:
    return {"ansible_connection": "local"} | {f"openshift_{name}": value for name, value in present(source).items()}


def _run(source: Json) -> Run:
    return Run(source, lambda _: None)
