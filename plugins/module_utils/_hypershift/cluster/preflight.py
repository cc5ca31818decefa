# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What must hold before a hosted cluster is made, since most of it can be cured only by making it anew."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources, id_of
from ..._clients.kube import NAMESPACES, Resource
from ..._clients.kube_rights import WRITE_ACCEPTED
from ..._clients.management import HOSTED_CLUSTERS, Hosted, all_hosted_clusters
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._core.errors import ApiError
from ..._core.plan import LATER
from ..._core.run import Run
from ..._providers.hypershift.wire import AzureCluster
from ..azure.management_network import ManagementNetwork, find_management_network
from ..operator import reconcile
from ..operator.installed import Installed
from ..private_link import rules, subnet

UNIQUE = Rule("cluster_unique", "No other hosted cluster has the same infra ID or resource group.")
_ANY_CLIENT = "00000000-0000-0000-0000-000000000000"


def unique(hosted: Hosted, infra_id: str, group: ResourceId) -> Check:
    def look() -> Check:
        for other in all_hosted_clusters(hosted.kube):
            name, azure = (
                "{namespace}/{name}".format(**other["metadata"]),
                dig(other, "spec", "platform", "azure") or {},
            )
            shared = group == ResourceId(azure.get("subscriptionID", ""), azure.get("resourceGroup", ""))
            if name != str(hosted) and (shared or other["spec"].get("infraID") == infra_id):
                what = f"resource group {group.group}" if shared else f"infra ID {infra_id}"
                return UNIQUE.failed(
                    f"Hosted cluster {name} has the same {what}, and so the same names in Azure.",
                    "Each cluster needs its own.",
                )
        return UNIQUE.passed(f"No other cluster has the infra ID {infra_id} or its resource group.")

    return UNIQUE.read(look)


def private_link(run: Run, hosted: Hosted, azure: Resources, cluster: AzureCluster) -> Iterator[Check]:
    yield rules.shadowing(cluster.name, cluster.base_domain, cluster.external_domain)
    if run.planned(reconcile.KIND, "create", "update"):
        yield rules.OPERATOR_PRIVATE.deferred("An earlier step installs the operator for private clusters.")
    else:
        yield rules.OPERATOR_PRIVATE.read(lambda: rules.operator_private(Installed.read(hosted.kube)))
    management_network, platform = find_management_network(hosted.kube)
    yield platform
    if not (management_network and (nat := cluster.nat_subnet)):
        return
    yield (placed := rules.NAT_VNET.read(lambda: rules.nat_vnet(nat, _management_vnets(management_network, azure))))
    if placed.status != "pass":
        return
    yield rules.REGION.read(lambda: rules.same_region(cluster.location, azure.get(nat.parent) or {}))
    if any(change["name"].lower() == nat.short.lower() for change in run.planned(subnet.KIND, "create", "update")):
        yield rules.NAT_POLICY.deferred("An earlier step prepares the NAT subnet.")
    else:
        yield rules.NAT_POLICY.read(lambda: rules.nat_policy(nat, azure.get(nat)))


def accepted(run: Run, hosted: Hosted, writes: list[tuple[Resource, Json | None, Json]]) -> Check:
    """Each write is a collection, the live object if there is one, and the wanted one."""
    coming = run.planned(reconcile.KIND, "create", "update")
    later = WRITE_ACCEPTED.deferred("An earlier step installs the operator, and with it the API of hosted clusters.")
    try:
        if not hosted.kube.serves(HOSTED_CLUSTERS):
            return (
                later
                if coming
                else WRITE_ACCEPTED.failed("The HyperShift operator is not installed.", "Run hypershift_operator.")
            )
        namespace = hosted.namespace if hosted.kube.get(NAMESPACES, hosted.namespace) else "default"
        for resource, live, wanted in writes:
            trial = json.loads(json.dumps(wanted).replace(LATER, _ANY_CLIENT))
            trial["metadata"]["namespace"] = namespace
            hosted.kube.store(resource.within(namespace), trial["metadata"]["name"], live, trial, dry_run=True)
    except ApiError as error:
        if error.status == 400:
            remedy = "The operator may be too old. Private clusters need that of OpenShift 4.22 or later."
            return later if coming else WRITE_ACCEPTED.failed(error.cause, remedy)
        if error.status in (403, 422):
            return WRITE_ACCEPTED.failed(error.cause, error.remedy or "Correct the option behind that field.")
        return WRITE_ACCEPTED.unreadable(error)
    return WRITE_ACCEPTED.passed("The management cluster accepts the objects.")


def _management_vnets(management_network: ManagementNetwork, azure: Resources) -> set[ResourceId]:
    """Where its internal load balancers are, if it has any yet."""
    return management_network.balanced_vnets(azure) or set(map(id_of, management_network.vnets(azure)))
