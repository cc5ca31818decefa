# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether a public API will get its DNS name. Its cluster is Available only while that name answers."""

from __future__ import annotations

from ..._clients import azure_ids as ids
from ..._clients.azure_resources import Resources, id_of
from ..._clients.kube import Kube
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._core.errors import InputError
from ..._core.input_files import parse
from ..._core.run import Run
from ..._providers.hypershift.wire import AzureCluster
from ..operator import reconcile
from ..operator.installed import Installed, stored_secret

EXTERNAL_DNS = Rule(
    "external_dns", "For a public API in an external DNS domain, external-dns serves that domain from a public zone."
)


def checks(run: Run, kube: Kube, azure: Resources, document: Json) -> list[Check]:
    cluster = AzureCluster.of(document)
    way = next(
        each["servicePublishingStrategy"] for each in document["spec"]["services"] if each["service"] == "APIServer"
    )
    if cluster.topology == "Private" or way["type"] != "Route":
        return []
    if not (host := dig(way, "route", "hostname")):
        summary = "The cluster was made Private without external_dns_domain, so its API can have no public name."
        return [EXTERNAL_DNS.failed(summary, "Keep it Private, or make it anew with that option.")]
    planned = [name for change in run.planned(reconcile.KIND, "create", "update") for name in change["after"]]
    if any(name.startswith("external-dns") for name in planned):
        return [EXTERNAL_DNS.deferred("An earlier step sets up external-dns.")]
    return [EXTERNAL_DNS.read(_served, kube, azure, host)]


def _served(kube: Kube, azure: Resources, host: str) -> Check:
    flags, domain = Installed.read(kube).flags, host.partition(".")[2]
    never = f"so {host} would not resolve, and the cluster would not be Available"
    set_up = f"Give hypershift_operator its external_dns options for {domain}, or keep the cluster Private."
    if not (provider := flags.get("external-dns-provider")):
        return EXTERNAL_DNS.failed(f"The HyperShift operator runs no external-dns, {never}.", set_up)
    served = flags.get("external-dns-domain-filter", "")
    if not _within(host, served):
        return EXTERNAL_DNS.failed(f"external-dns makes records only for {served}, {never}.", set_up)
    if provider != "azure":
        return EXTERNAL_DNS.warned(
            f"external-dns keeps {domain} at {provider}, where its zone was not checked.", "Check that it is public."
        )
    account = _account(kube, flags)
    subscription, group = account.get("subscriptionId") or azure.subscription, account.get("resourceGroup") or ""
    for zone in map(id_of, azure.everywhere(subscription, ids.PUBLIC_ZONE)):
        # It writes only to a zone whose own name passes the filter.
        if _within(host, zone.name) and _within(zone.name, served) and group.lower() in ("", zone.group.lower()):
            return EXTERNAL_DNS.passed(f"external-dns publishes {host} in the zone {zone.short}.")
    place = f"resource group {group}" if group else f"subscription {subscription}"
    return EXTERNAL_DNS.failed(
        f"external-dns has no public DNS zone for {domain} in {place}, {never}.",
        f"Create the zone {domain} there, and delegate it from its parent zone.",
    )


def _account(kube: Kube, flags: dict[str, str]) -> Json:
    """Where external-dns looks for zones, as far as its credentials say."""
    name = flags.get("external-dns-secret")
    try:
        return parse((name and stored_secret(kube, name, "credentials")) or b"{}", "credentials")
    except InputError:
        return {}


def _within(name: str, domain: str) -> bool:
    domain = domain.lower().strip(".")
    return not domain or f".{name.lower()}".endswith(f".{domain}")
