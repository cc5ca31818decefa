# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""`oidc_issuer` with `state: absent`. Whoever takes the account's name next can sign tokens as this issuer."""

from __future__ import annotations

from collections.abc import Iterator

from ..._azure.removal import LEFT_BEHIND, Removal
from ..._clients import azure_ids as ids
from ..._clients.azure_resources import Resources, id_of, noun
from ..._clients.kube import Kube
from ..._clients.management import all_hosted_clusters, management_target
from ..._core.checks import Check, Rule
from ..._core.jobs import in_parallel
from ..._core.plan import Kind, Plan
from ..._core.run import Run
from ..._core.text import listing
from .storage import Names, url_of

UNTRUSTED = Rule("issuer_unused", "No hosted cluster or federated credential names an issuer that is to be deleted.")


def plan_removal(run: Run, azure: Resources, names: Names) -> Plan:
    removal, account = Removal(run, azure, names.owner, names.account.scope), azure.get(names.account)
    checks = []
    if names.account in removal.ours(ids.STORAGE_ACCOUNT):
        checks.append(UNTRUSTED.read(_untrusted, run, azure, names, url_of(account, names)))
        removal.delete(ids.STORAGE_ACCOUNT, [], only=names.account)
    elif account:
        summary = f"Storage account {names.account.short} stays, since it lacks our tag."
        checks.append(LEFT_BEHIND.warned(summary, "Delete it with the tool that made it, once nothing trusts it."))
    removal.delete_group()
    return removal.plan(checks)


def _untrusted(run: Run, azure: Resources, names: Names, url: str | None) -> Check:
    if not url:
        return UNTRUSTED.passed("The issuer never had an address.")
    containers = [each["name"] for each in azure.within(names.container.parent, ids.CONTAINER)]
    if others := [name for name in containers if name != names.container.name]:
        summary = f"Storage account {names.account.name} also has the container {listing(others)}."
        return UNTRUSTED.failed(summary, "Delete or move that first.")
    if users := [name for name, issuer in _trusting(run, azure) if issuer.rstrip("/").lower() == url.lower()]:
        return UNTRUSTED.failed(
            f"The issuer is still trusted by {listing(dict.fromkeys(users))}. "
            "Anyone could take its name once it has gone, and then sign in as them.",
            "Destroy the cluster and its identities first.",
        )
    return UNTRUSTED.passed("No hosted cluster, and no identity in this subscription, trusts the issuer.")


def _trusting(run: Run, azure: Resources) -> Iterator[tuple[str, str]]:
    """Each with the issuer that it trusts. What the earlier steps of a plan delete is left out."""
    kinds = (Kind.HOSTED_CLUSTER, Kind.RESOURCE_GROUP, noun(ids.IDENTITY))
    going = {(kind, each["name"].lower()) for kind in kinds for each in run.planned(kind, "delete")}
    target = management_target(run)
    for cluster in all_hosted_clusters(Kube(run, target)) if target else []:
        name = "{namespace}/{name}".format(**cluster["metadata"])
        if (Kind.HOSTED_CLUSTER, name) not in going:
            yield f"hosted cluster {name}", cluster["spec"].get("issuerURL", "")
    identities = [
        each
        for each in map(id_of, azure.everywhere(azure.subscription, ids.IDENTITY))
        if not going & {(Kind.RESOURCE_GROUP, each.group.lower()), (noun(ids.IDENTITY), each.short.lower())}
    ]
    for identity, credentials in zip(
        identities, in_parallel(lambda each: azure.within(each, ids.CREDENTIAL), identities), strict=True
    ):
        yield from ((f"identity {identity.short}", each["properties"]["issuer"]) for each in credentials)
