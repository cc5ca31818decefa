# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether the HyperShift operator can work in Azure. Its pods are Ready whether it can or not."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources
from ..._clients.azure_signin import AZURE_OPTIONS, VARIABLES, read_credentials
from ..._clients.kube import Kube, Resource
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._core.errors import ApiError, InputError, RunbookError
from ..._core.input_files import content_option
from ..._core.run import Run, from_environment
from ..azure.management_network import ManagementNetwork
from .install_request import IDENTITY_MODE, SECRET_MODE
from .installed import NAMESPACE, WEBHOOKS, stored_secret

SUBSCRIPTION = Rule("operator_subscription", "The operator works in the management cluster's cloud and subscription.")
SIGN_IN = Rule("operator_sign_in", "The operator's service principal or managed identity can sign in to Azure.")
RIGHTS = Rule("operator_rights", "The operator may read the load balancers, and create Private Link services.")

CLOUD_OPTIONS: Json = {
    name: AZURE_OPTIONS[name]
    for name in ("cloud_environment", "authority_host", "disable_instance_discovery", "azure_ca_cert")
}
_PUBLIC_CLOUD = "AzurePublicCloud"
# OpenShift's names for Azure's clouds, and ours.
_CLOUDS = {_PUBLIC_CLOUD: "AzureCloud", "AzureUSGovernmentCloud": "AzureUSGovernment"}
_AUTHENTICATIONS = Resource("authentications", "config.openshift.io")


def sign_in_checks(
    run: Run,
    kube: Kube,
    management_network: ManagementNetwork,
    flags: dict[str, str],
    variables: dict[str, str],
    file: bytes | None = None,
) -> Iterator[Check]:
    """Of an operator with these flags and variables. `file` has credentials that are not in its Secret yet."""
    if IDENTITY_MODE[0] in flags:
        yield right_place(management_network, flags.get(IDENTITY_MODE[1], ""), variables)
        yield workload_identity(kube)
        return
    secret, key = map(flags.get, SECRET_MODE)
    if not (secret and key and (file := file or stored_secret(kube, secret, key))):
        return
    title = f"Secret {NAMESPACE}/{secret}"
    try:
        principal = read_credentials({content_option(title): file.decode("utf-8", "replace")}, title)
    except InputError as error:
        yield SIGN_IN.failed(error.cause, error.remedy)
        return
    yield right_place(management_network, principal["subscriptionId"], variables)
    yield _try_principal(
        run, management_network, flags.get("azure-pls-resource-group", management_network.group_name), principal
    )


def right_place(management_network: ManagementNetwork, subscription: str, variables: dict[str, str]) -> Check:
    """`variables` are those of the operator's pods, which come before its credentials file."""
    cloud, own_cloud = variables.get("AZURE_CLOUD_NAME") or _PUBLIC_CLOUD, management_network.cloud or _PUBLIC_CLOUD
    if cloud != own_cloud:
        return SUBSCRIPTION.failed(
            f"The operator signs in to {cloud}, but the management cluster is in {own_cloud}.",
            f"Put AZURE_CLOUD_NAME: {own_cloud} in additional_operator_env_vars of hypershift_operator.",
        )
    subscription = (variables.get("AZURE_SUBSCRIPTION_ID") or subscription).lower()
    if not management_network.subscription:
        return SUBSCRIPTION.warned(
            "No node names the management cluster's subscription.", f"Check that it is {subscription}."
        )
    if subscription != management_network.subscription:
        return SUBSCRIPTION.failed(
            f"The operator looks for load balancers in subscription {subscription}, "
            f"but the management cluster is in subscription {management_network.subscription}.",
            "Give hypershift_operator that as subscriptionId in the credentials file, or as azure_pls_subscription_id.",
        )
    return SUBSCRIPTION.passed(f"The operator works in the management cluster's subscription {subscription}.")


def _try_principal(
    run: Run, management_network: ManagementNetwork, group_name: str, principal: dict[str, str]
) -> Check:
    """Sign in as the operator does, and read what it reads."""
    who = f"The operator's service principal {principal['clientId']}"
    group = ResourceId(management_network.subscription or principal["subscriptionId"], group_name)
    denied = RIGHTS.failed(
        f"{who} may not manage Private Link services in resource group {group.group}.",
        "Give it the role Network Contributor there, and on the NAT subnet's VNet. A new role takes some minutes.",
    )
    try:
        azure = Resources(_as_operator(run, management_network, principal))
        try:
            azure.within(group, ids.LOAD_BALANCER)
        except ApiError as error:
            if error.status in (401, 403, 404):
                return denied
            raise
        if not azure.may(f"{ids.LINK_SERVICE}/write", group):
            return denied
    except RunbookError as error:
        if error.code == "sign_in_failed":
            remedy = "Run hypershift_operator with credentials that work. A client secret expires."
            return SIGN_IN.failed(f"{who} was refused. {error.cause}", remedy)
        # The operator may well reach Azure where this machine does not.
        return SIGN_IN.warned(f"{who} could not be tried from this machine. {error.cause}", error.remedy)
    return SIGN_IN.passed(f"{who} signs in, and may manage Private Link services in {group.group}.")


def management_issuer(kube: Kube) -> str | None:
    issuer: str = dig(kube.get(_AUTHENTICATIONS, "cluster"), "spec", "serviceAccountIssuer") or ""
    return issuer if issuer and ".default.svc" not in issuer else None


def workload_identity(kube: Kube) -> Check:
    """A managed identity gets its token from a webhook, and Entra must be able to verify that."""
    remedy = "Use a management cluster that was installed with workload identity, or give azure_private_creds."
    webhooks = (webhook for each in kube.items(WEBHOOKS) for webhook in each.get("webhooks") or [])
    if not any(dig(each, "objectSelector", "matchLabels", "azure.workload.identity/use") for each in webhooks):
        return SIGN_IN.failed(
            "The management cluster has no pod identity webhook, so a managed identity gets no token there.", remedy
        )
    if not (issuer := management_issuer(kube)):
        return SIGN_IN.failed(
            "The management cluster has no public issuer for its service accounts, so Azure cannot trust their tokens.",
            remedy,
        )
    return SIGN_IN.passed(f"The operator's managed identity can sign in if it trusts the issuer {issuer}.")


def _as_operator(run: Run, management_network: ManagementNetwork, principal: dict[str, str]) -> Run:
    """The task's own credentials are left out. Its way to Azure stays."""
    options = run.given_options(CLOUD_OPTIONS)
    if not (options | from_environment(VARIABLES)).keys() & {"cloud_environment", "authority_host"}:
        options["cloud_environment"] = _CLOUDS.get(management_network.cloud or _PUBLIC_CLOUD, management_network.cloud)
    credentials = {
        "subscription_id": principal["subscriptionId"],
        "tenant": principal["tenantId"],
        "client_id": principal["clientId"],
        "secret": principal["clientSecret"],
    }
    return replace(run, params=options | credentials)
