"""Both operators' controllers for an AzurePrivateLinkService. Each acts through the simulated Resource Manager."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial

from .. import Json
from ..azure.arm import ArmError
from ..azure.identities import Directory
from ..azure.login import OPERATOR_CLIENT_ID
from ..azure.network import connection
from ..kubernetes.api import Api
from ..openshift.identity import CONFIG
from .images import last_words, mounted_file
from .objects import condition, hold, report

BALANCER, SERVICE = "AzureInternalLoadBalancerAvailable", "AzurePLSCreated"
ENDPOINT, DNS, OVERALL = "AzurePrivateEndpointAvailable", "AzurePrivateDNSAvailable", "AzurePrivateLinkServiceAvailable"
CONDITIONS = (BALANCER, SERVICE, ENDPOINT, DNS, OVERALL)
GUEST_FINALIZER = "hypershift.openshift.io/azure-private-link-service"
_HOST_FINALIZER = "hypershift.openshift.io/azure-pls-cleanup"
WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"
_TRUE = ("True", "AzureSuccess", "Available")
_PREFIXES = {
    403: "Azure API permission denied, check service principal permissions",
    409: "Azure resource conflict, retrying",
}


class _Later(Exception):
    """This pass ends here, and the next goes on."""


class Links:
    def __init__(self, api: Api, directory: Directory) -> None:
        self._api, self._directory, self._store = api, directory, directory.store
        self._operations: dict[str, str | None] = {}
        # The operator reads its credentials only when its pods start.
        self._read_at_start: dict[str, Json] = {}

    def reconcile(self, cluster: Json, link: Json, operator: Json) -> None:
        pod = operator["spec"]["template"]["spec"]
        watching = "--private-platform=Azure" in pod["containers"][0]["args"] and not last_words(self._api, pod)
        try:
            if "deletionTimestamp" in link["metadata"]:
                self._remove(cluster, link, watching=watching)
                return
            if watching and not hold(self._api, link, _HOST_FINALIZER):
                self._host_side(cluster, link, operator)
            if link.get("status", {}).get("privateLinkServiceAlias"):
                self._guest_side(cluster, link)
        except _Later:
            return

    def _host_side(self, cluster: Json, link: Json, operator: Json) -> None:
        spec, name = link["spec"], link["metadata"]["name"]
        stem = "pls" if name == "private-router" else f"pls-{name}"
        try:
            principal, group = self._sign_in_operator(operator)
            path = f"{group}/providers/Microsoft.Network/privateLinkServices/{stem}-{cluster['spec']['clusterID']}"
            self._directory.authorize(principal, path, "read")
        except ArmError:
            # It first asks for the service. Any refusal of that goes only to its log, and changes no condition.
            return

        def list_balancers() -> None:
            if not self._store.get(group):
                raise ArmError(404, "ResourceGroupNotFound", f"Resource group '{group.split('/')[4]}' was not found.")

        self._try(link, [SERVICE, OVERALL], "ILBLookupFailed", list_balancers)
        frontends = [
            (balancer["id"], frontend["name"])
            for balancer in self._store.below(group, "loadbalancers")
            for frontend in balancer["properties"]["frontendIPConfigurations"]
            if frontend["properties"].get("privateIPAddress") == spec["loadBalancerIP"]
        ]
        if not frontends or report(self._api, link, {BALANCER: _TRUE}, internalLoadBalancerID=frontends[0][0]):
            raise _Later
        allowed = {
            "subscriptions": [spec["guestSubnetID"].split("/")[2], *spec.get("additionalAllowedSubscriptions", [])]
        }
        properties = {
            "loadBalancerFrontendIpConfigurations": [{"id": "/frontendIPConfigurations/".join(frontends[0])}],
            "ipConfigurations": [{"name": "pls-nat-ip", "properties": {"subnet": {"id": spec["natSubnetID"]}}}],
            "visibility": allowed,
            "autoApproval": allowed,
        }

        def create() -> None:
            self._directory.authorize(principal, path, "write")
            self._directory.authorize(principal, spec["natSubnetID"], "join/action")
            self._ensure(path, spec["location"], properties)

        self._try(link, [SERVICE, OVERALL], "PLSCreationFailed", create)
        alias = self._store.get(path)["properties"]["alias"]
        if report(
            self._api, link, {SERVICE: _TRUE, OVERALL: _TRUE}, privateLinkServiceID=path, privateLinkServiceAlias=alias
        ):
            raise _Later

    def _sign_in_operator(self, operator: Json) -> tuple[str, str]:
        """Its principal, and the resource group in which it works."""
        template = operator["spec"]["template"]
        variables = {each["name"]: each.get("value") for each in template["spec"]["containers"][0]["env"]}
        subscription = variables.get("AZURE_SUBSCRIPTION_ID")
        if client := variables.get("AZURE_PLS_CLIENT_ID"):
            signed_in = bool(self._api.get(f"{WEBHOOKS}/pod-identity-webhook"))
            if client != OPERATOR_CLIENT_ID:
                issuer = self._api.get(f"{CONFIG}/authentications/cluster").get("spec", {}).get("serviceAccountIssuer")
                client = self._directory.sign_in(client, issuer, "hypershift:operator", "api://AzureADTokenExchange")
        else:
            start = json.dumps([operator["metadata"]["uid"], template])
            if not self._read_at_start.get(start):
                self._read_at_start = {start: mounted_file(self._api, template["spec"], "azure-credentials")}
            file = self._read_at_start[start]
            client, subscription = file.get("clientId", ""), subscription or file.get("subscriptionId")
            signed_in = self._store.arm.login.knows(client, file.get("clientSecret"))
        if not signed_in:
            raise ArmError(401, "invalid_client", "The operator cannot sign in.")
        return client, f"/subscriptions/{subscription}/resourceGroups/{variables['AZURE_RESOURCE_GROUP']}"

    def _guest_side(self, cluster: Json, link: Json) -> None:
        spec, status, ensure = link["spec"], link["status"], partial(self._as_guest, cluster)
        endpoint, zones = _guest_paths(cluster, link)
        self._try(link, [ENDPOINT], "PrivateEndpointGetFailed", partial(self._authorize, cluster, endpoint, "read"))
        wanted = {"privateLinkServiceId": status["privateLinkServiceID"]}
        properties = {
            "subnet": {"id": spec["guestSubnetID"]},
            "privateLinkServiceConnections": [{"properties": wanted}],
        }
        self._try(
            link, [ENDPOINT], "PrivateEndpointCreationFailed", partial(ensure, endpoint, spec["location"], properties)
        )
        found = self._store.get(endpoint)
        address = found["properties"]["customDnsConfigs"][0]["ipAddresses"][0]
        if (state := connection(found)["privateLinkServiceConnectionState"]["status"]) != "Approved":
            said = f'Private Endpoint connection state is "{state}", not Approved.'
            report(self._api, link, {ENDPOINT: ("False", "PrivateEndpointConnectionNotApproved", said)})
            raise _Later
        if report(self._api, link, {ENDPOINT: _TRUE}, privateEndpointID=endpoint, privateEndpointIP=address):
            raise _Later
        for zone, (prefix, own, records, field) in zones.items():
            linked = {"virtualNetwork": {"id": spec["guestVNetID"]}, "registrationEnabled": False}
            self._try(link, [DNS], f"{prefix}DNSZoneCreationFailed", partial(ensure, zone, "global", {}))
            # A second service finds the zone linked already.
            if own.startswith("private-router"):
                self._try(
                    link,
                    [DNS],
                    f"{prefix}VNetLinkCreationFailed",
                    partial(ensure, f"{zone}/virtualNetworkLinks/{own}", "global", linked),
                )
            for record in records:
                ensure(f"{zone}/A/{record}", None, {"ttl": 300, "aRecords": [{"ipv4Address": address}]})
            if link["status"].get(field) != zone or (prefix and condition(link, DNS)["status"] != "True"):
                report(self._api, link, {DNS: _TRUE}, **{field: zone})
                raise _Later

    def _remove(self, cluster: Json, link: Json, *, watching: bool) -> None:
        """A refusal changes no condition. The operator only tries again."""
        endpoint, zones = _guest_paths(cluster, link)
        doomed = [
            path for zone, (_, own, _, _) in zones.items() for path in (f"{zone}/virtualNetworkLinks/{own}", zone)
        ]
        try:
            with self._store.context.lock:
                for path in [*doomed, endpoint]:
                    if self._store.get(path):
                        self._authorize(cluster, path, "delete")
                        self._delete(path)
            if hold(self._api, link, GUEST_FINALIZER, False) or not watching:
                return
            if self._store.get(service := link.get("status", {}).get("privateLinkServiceID", "")):
                self._delete(service)
        except ArmError:
            return
        hold(self._api, link, _HOST_FINALIZER, False)

    def _delete(self, path: str) -> None:
        with self._store.context.lock:
            if not self._store.busy(path):
                self._store.delete(path)
        raise _Later

    def _authorize(self, cluster: Json, path: str, verb: str) -> None:
        identity = cluster["spec"]["platform"]["azure"]["azureAuthenticationConfig"]["workloadIdentities"][
            "controlPlaneOperator"
        ]
        principal = self._directory.sign_in(
            identity["clientID"], cluster["spec"]["issuerURL"], "kube-system:control-plane-operator"
        )
        self._directory.authorize(principal, path, verb)

    def _as_guest(self, cluster: Json, path: str, location: str | None, properties: Json) -> None:
        if not self._store.get(path):
            self._authorize(cluster, path, "write")
            for key in properties.keys() & {"subnet", "virtualNetwork"}:
                self._authorize(cluster, properties[key]["id"], "join/action")
        self._ensure(path, location, properties)

    def _ensure(self, path: str, location: str | None, properties: Json) -> None:
        with self._store.context.lock:
            if not self._store.get(path):
                earlier = self._store.operations.get(self._operations.pop(path, None) or "")
                if earlier and earlier.error:
                    raise earlier.error
                self._operations[path] = self._store.put(
                    path, {"properties": properties} | ({"location": location} if location else {})
                )
            if self._store.get(path)["properties"].get("provisioningState", "Succeeded") != "Succeeded":
                raise _Later

    def _try(self, link: Json, kinds: list[str], reason: str, work: Callable[[], None]) -> None:
        try:
            work()
        except ArmError as error:
            prefix = _PREFIXES.get(
                error.status, f"Azure API error (HTTP {error.status}): {error.body['error']['code']}"
            )
            report(self._api, link, dict.fromkeys(kinds, ("False", reason, f"{prefix}: {error}")))
            raise _Later from None


def _guest_paths(cluster: Json, link: Json) -> tuple[str, dict[str, tuple[str, str, list[str], str]]]:
    """The endpoint, and each zone with its reasons' prefix, its link, its records and its field in the status."""
    spec, name, own = link["spec"], cluster["metadata"]["name"], link["metadata"]["name"]
    group = f"/subscriptions/{spec['subscriptionID']}/resourceGroups/{spec['resourceGroupName']}"
    zones = f"{group}/providers/Microsoft.Network/privateDnsZones"
    return f"{group}/providers/Microsoft.Network/privateEndpoints/{own}-pe", {
        f"{zones}/{name}.hypershift.local": (
            "",
            f"{own}-vnet-link",
            ["api", "*.apps"],
            "privateDNSZoneID",
        ),
        f"{zones}/{spec['baseDomain']}": (
            "BaseDomain",
            f"{own}-basedomain-vnet-link",
            [f"api-{name}", f"oauth-{name}"],
            "baseDomainDNSZoneID",
        ),
    }
