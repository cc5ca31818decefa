# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Why a cluster's Private Link is stuck, from the management cluster and from Azure."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources, id_of
from ..._clients.kube import EVENTS, SERVICES
from ..._clients.management import Hosted
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, condition, dig
from ..._core.errors import ApiError, RunbookError
from ..._core.run import Run
from ..._core.text import listing
from ..._providers.hypershift.wire import AzureCluster
from ..azure.management_network import ManagementNetwork, find_management_network, frontends
from ..operator import rollout
from ..operator.installed import NAMESPACE, Installed
from ..operator.sign_in import sign_in_checks
from . import conditions, rules

PRIVATE_LINK = Rule("private_link", "All five conditions of an AzurePrivateLinkService hold, and both its zones exist.")

_SUBJECT = "system:serviceaccount:kube-system:control-plane-operator"
_RETRY = "The operator tries again by itself within 10 minutes."
# The operator answers within seconds, unless Azure turns it away.
_SILENCE = timedelta(minutes=1)
# The causes that are certain, and that stay until a person acts.
_LASTING = {
    *("operator_private", "operator_resource_group", "operator_subscription", "operator_sign_in"),
    *("nat_subnet_vnet", "nat_subnet_policy", "same_region"),
    *("connection_rejected", "identity_federation", "guest_subnet", "zone_conflict"),
}


def _fault(cause: str, summary: str, remedy: str, **evidence: object) -> Check:
    return Check(cause, "fail", summary, remedy, evidence)


class Diagnosis:
    """The check's evidence has `cause`, which names what was found, and `lasting` if waiting cannot help."""

    def __init__(self, run: Run, hosted: Hosted) -> None:
        self._run, self._hosted, self._kube = run, hosted, hosted.kube

    @cached_property
    def azure(self) -> Resources:
        return Resources(self._run)

    def check(self, document: Json, name: str, service: Json) -> Check:
        if not (kind := conditions.awaited(service)):
            return PRIVATE_LINK.passed(f"{name}: all five conditions hold.")
        said = conditions.refusal(service).get("message", "")
        where = f"{name} is at {conditions.progress(service)}." if service else f"{name} is not requested yet."
        evidence: Json = {"condition": kind, "operator_message": said or None}
        try:
            found = next((each for each in self._suspects(document, name, service) if each.status == "fail"), None)
        except RunbookError as error:
            return PRIVATE_LINK.unknown(f"{where} Its cause could not be read. {error.cause}", error.remedy, **evidence)
        if found:
            evidence |= {"cause": found.id, "lasting": found.evidence.get("lasting", found.id in _LASTING)}
            return replace(found, id=PRIVATE_LINK.id, summary=f"{where} {found.summary}", evidence=evidence)
        if said:
            remedy = (
                "What we can read in Azure is in order now. A new role or federated credential takes some minutes "
                f"to work. {_RETRY}"
            )
            return PRIVATE_LINK.failed(
                f"{where} The operator last said: {said}", remedy, cause="operator_error", **evidence
            )
        return PRIVATE_LINK.warned(f"{where} Nothing is wrong with it so far.", "Give it a few minutes.", **evidence)

    def _suspects(self, document: Json, name: str, service: Json) -> Iterator[Check]:
        """In the order in which the operators would run into them."""
        cluster, kind = AzureCluster.of(document), conditions.awaited(service)
        stuck = condition(service, kind or "")
        if not service:
            yield from self._address(document, name)
        elif kind in (conditions.ENDPOINT, conditions.DNS):
            if stuck.get("reason") == "PrivateEndpointConnectionNotApproved":
                yield from self._approval(cluster, service)
            if kind == conditions.DNS:
                yield from self._dns(cluster)
            yield from self._control_plane_identity(cluster)
            if not self.azure.get(cluster.subnet):
                yield _fault(
                    "guest_subnet", f"The cluster's subnet {cluster.subnet.short} is gone.", "Create it again."
                )
        else:
            yield from self._management_side(cluster, service)

    def _address(self, document: Json, name: str) -> Iterator[Check]:
        namespace = self._hosted.control_plane
        if not (router := self._kube.get(SERVICES.within(namespace), name)):
            for entry in dig(document, "status", "conditions") or []:
                if entry["status"] == "False" and entry["type"].startswith(("Valid", "Reconciliation", "Supported")):
                    summary = f"The control plane has not started, as {entry['type']} is False: {entry['message']}"
                    yield _fault("control_plane", summary, "Correct that in the HostedCluster or its Secrets.")
        elif not dig(router, "status", "loadBalancer", "ingress"):
            events = self._kube.items(
                EVENTS.within(namespace), fieldSelector=f"involvedObject.name={name},type=Warning"
            )
            for event in sorted(events, key=lambda each: each.get("lastTimestamp") or "", reverse=True):
                yield _fault(
                    "load_balancer_address",
                    f"Service {namespace}/{name} gets no load balancer address: {event.get('message')}",
                    "Remove that cause in the management cluster's own subnet, quota or roles. Kubernetes tries again.",
                )

    def _management_side(self, cluster: AzureCluster, service: Json) -> Iterator[Check]:
        installed = Installed.read(self._kube)
        yield rules.operator_private(installed)
        if installed.deployment and (trouble := rollout.trouble(self._kube, installed.deployment)):
            summary = f"The HyperShift operator's newest pods do not run. {trouble.reason.rstrip('.')}."
            yield _fault("operator_down", summary, "Remove that cause.")
        if not dig(installed.deployment, "status", "availableReplicas"):
            yield _fault(
                "operator_down",
                "No pod of the HyperShift operator is available.",
                "Look at the pods in namespace hypershift.",
            )
        if not (management_network := find_management_network(self._kube)[0]):
            return
        address, own = service["spec"].get("loadBalancerIP"), management_network.group(self.azure)
        searched = ResourceId(own.subscription, installed.flags.get("azure-pls-resource-group", own.group))
        if not (subnet := self._frontend(searched, address)):
            moved = searched != own and self._frontend(own, address)
            yield _fault(
                "operator_resource_group" if moved else "load_balancer_missing",
                f"The operator looks in resource group {searched.group}, "
                f"where no load balancer has the address {address}.",
                f"It is in {own.group}: run hypershift_operator with that as azure_pls_resource_group."
                if moved
                else f"Delete Service {self._hosted.control_plane}/{service['metadata']['name']}, "
                "which is then made anew.",
            )
        elif cluster.nat_subnet:
            yield rules.nat_vnet(cluster.nat_subnet, [subnet.parent])
            if vnet := self.azure.get(subnet.parent):
                yield rules.same_region(cluster.location, vnet)
            yield rules.nat_policy(cluster.nat_subnet, self.azure.get(cluster.nat_subnet))
        if not conditions.holds(service, conditions.BALANCER):
            yield from self._operator_credentials(installed, management_network)
        yield from operators_answer(installed, service, searched)

    def _operator_credentials(self, installed: Installed, management_network: ManagementNetwork) -> Iterator[Check]:
        """Tried as the operator would, if we may read them."""
        try:
            yield from sign_in_checks(self._run, self._kube, management_network, installed.flags, installed.variables)
        except ApiError as error:
            if error.status != 403:
                raise

    def _frontend(self, group: ResourceId, address: str) -> ResourceId | None:
        found = (frontends(balancer).get(address) for balancer in self.azure.within(group, ids.LOAD_BALANCER))
        return next(filter(None, found), None)

    def _approval(self, cluster: AzureCluster, service: Json) -> Iterator[Check]:
        target = ResourceId.of(service["status"]["privateLinkServiceID"])
        properties = dig(self.azure.get(target), "properties") or {}
        allowed = [each.lower() for each in dig(properties, "autoApproval", "subscriptions") or []]
        endpoint = cluster.group.child(ids.ENDPOINT, f"{service['metadata']['name']}-pe")
        for connection in properties.get("privateEndpointConnections") or []:
            state = dig(connection, "properties", "privateLinkServiceConnectionState", "status")
            if endpoint != dig(connection, "properties", "privateEndpoint", "id") or state == "Approved":
                continue
            if state == "Pending":
                why = (
                    ""
                    if cluster.group.subscription in allowed
                    else f", whose auto-approval list lacks subscription {cluster.group.subscription}"
                )
                yield _fault(
                    "connection_pending",
                    f"The endpoint's connection is Pending at Private Link service {target.short}{why}.",
                    f"Approve it: az network private-endpoint-connection approve --id {connection['id']}",
                )
            yield _fault(
                "connection_rejected",
                f"The endpoint's connection is {state} at Private Link service {target.short}.",
                f"That cannot be undone. Delete private endpoint {endpoint.short}, which the operator then makes anew.",
            )

    def _dns(self, cluster: AzureCluster) -> Iterator[Check]:
        yield rules.shadowing(cluster.name, cluster.base_domain, cluster.external_domain)
        for vnet, zone in rules.rival_zones(self.azure, cluster.operator_zones, [cluster.vnet]):
            yield _fault(
                "zone_conflict",
                f"VNet {vnet.short} already links the zone {zone.short}, and Azure allows only one of that name.",
                f"Remove that link. {_RETRY}",
            )

    def _control_plane_identity(self, cluster: AzureCluster) -> Iterator[Check]:
        if not (client := cluster.client_ids.get("controlPlaneOperator")):
            return
        if not (identity := self.azure.identities(cluster.group, [client]).get(client)):
            summary = f"The control plane operator's identity, with client ID {client}, does not exist."
            yield _fault(
                "identity_missing", summary, "Run the role private_cluster, which makes it and hands it to the cluster."
            )
            return
        trusted = [each["properties"] for each in self.azure.within(id_of(identity), ids.CREDENTIAL)]
        issuers = [each["issuer"] for each in trusted if each["subject"] == _SUBJECT]
        if cluster.issuer not in issuers:
            yield _fault(
                "identity_federation",
                f"Identity {identity['name']} does not trust the cluster's issuer {cluster.issuer}. It trusts: "
                f"{listing(issuers)}.",
                "Run hosted_cluster_iam with that oidc_issuer_url, and with federation in skip_checks.",
            )
        principal = identity["properties"]["principalId"].lower()
        needs = [(cluster.group, f"{ids.ENDPOINT}/write"), (cluster.vnet.scope, f"{ids.SUBNET}/join/action")]
        for scope, action in needs:
            held = [
                each for each in self.azure.roles_at(scope) if each["properties"]["principalId"].lower() == principal
            ]
            if not any(self.azure.grants(each, action, scope) for each in held):
                yield _fault(
                    "identity_roles",
                    f"Identity {identity['name']} has no role on resource group {scope.group} that allows {action}.",
                    f"Run hosted_cluster_infra with assign_identity_roles. {_RETRY}",
                )


def operators_answer(installed: Installed, service: Json, group: ResourceId) -> Iterator[Check]:
    """What the operator's message shows of its identity, or its silence: it only logs a first call that fails."""
    message = condition(service, conditions.SERVICE).get("message", "")
    identity = installed.flags.get("azure-pls-managed-identity-client-id")
    who = (
        f"managed identity {identity}"
        if identity
        else f"service principal in Secret {installed.flags.get('azure-private-secret')}"
    )
    if "AADSTS" in message:
        summary = f"The operator's {who} cannot sign in: {message[message.index('AADSTS') :].splitlines()[0]}"
        yield _fault("operator_sign_in", summary, "Run hypershift_operator with credentials that work.", lasting=False)
    if "permission denied" in message:
        yield _fault(
            "operator_rights",
            f"Azure denies the operator's {who} access in resource group {group.group}.",
            f"Give it the role Network Contributor there, and on the NAT subnet's VNet. {_RETRY}",
        )
    if (since := conditions.unanswered_since(service)) and datetime.now(UTC) - since >= _SILENCE:
        yield _fault(
            "operator_sign_in",
            f"The operator has taken the request and says nothing, as it does when its {who} cannot sign in, "
            f"or has no role in resource group {group.group}.",
            f"Azure's answer is in its log: oc logs -n {NAMESPACE} -l name=operator --tail=-1 | grep 'Private Link'",
            lasting=False,
        )
