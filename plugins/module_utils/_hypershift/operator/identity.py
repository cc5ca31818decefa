# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `hypershift_operator_identity`: the managed identity as which the operator works in Azure."""

from __future__ import annotations

from functools import partial
from typing import Literal, TypedDict

from ..._azure.builder import GIVEN_EXIST, Builder
from ..._azure.grants import NETWORK_CONTRIBUTOR, Grant, Grants, revocation, role_of
from ..._azure.removal import Removal
from ..._azure.tags import owner
from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources, id_of, noun
from ..._clients.kube import Kube
from ..._clients.management import open_management
from ..._core.checks import Rule
from ..._core.dicts import Json, dig
from ..._core.errors import InputError
from ..._core.jobs import Job, carry_out, changes_of
from ..._core.plan import LATER, Change, Plan
from ..._core.run import Run
from ..._core.text import listing
from ..azure.management_network import find_management_network
from .install_request import IDENTITY_MODE
from .installed import NAMESPACE, Installed
from .sign_in import management_issuer, workload_identity

IDENTITY_OWNED = Rule("identity_owned", "The operator's managed identity has our tag, if it is to get more rights.")
IDENTITY_UNUSED = Rule("identity_unused", "The HyperShift operator does not sign in as an identity that is to go.")
_ACCOUNT = f"{NAMESPACE}:operator"
# That of the pod identity webhook. A hosted cluster's identities have another.
_AUDIENCE = "api://AzureADTokenExchange"


class HypershiftOperatorIdentityOptions(TypedDict):
    name: str
    resource_group_name: str | None
    nat_subnet_id: str | None
    tags: Json | None
    state: Literal["present", "absent"]


def plan_identity(run: Run) -> Plan:
    options, kube, azure = run.options(HypershiftOperatorIdentityOptions), open_management(run), Resources(run)
    network, platform = find_management_network(kube)
    if not network:
        return Plan([platform], [], {}, dict)
    management = network.group(azure)
    group = ResourceId(management.subscription, (options["resource_group_name"] or "").strip() or management.group)
    identity, own = group.child(ids.IDENTITY, options["name"].strip()), f"{management.group.lower()}/operator"
    if options["state"] == "absent":
        return _plan_removal(run, azure, kube, identity, own)
    if not (subnet := ResourceId.given(options["nat_subnet_id"], "nat_subnet_id", ids.SUBNET)):
        raise InputError("nat_subnet_id was not given", "Give what the module private_link returns.")
    builder = Builder(run, azure, own, dig(azure.get(management), "location"), options["tags"])
    builder.read([group, identity, subnet])
    live, checks = builder.live[identity], [platform, workload_identity(kube)]
    if missing := [f"{noun(each.kind)} {each.short}" for each in (group, subnet) if not builder.coming(each)]:
        checks.append(GIVEN_EXIST.failed(f"Azure has no {listing(missing)}.", "Correct the option that names it."))
    made = builder.ensure(identity, {}, client_id=LATER)
    _federate(builder, azure, identity, management_issuer(kube) or "", made)
    grants, principal = Grants(azure, [management, subnet.scope]), builder.principal(identity)
    for scope in (management, subnet):
        builder.jobs += grants.jobs(Grant.to(identity, NETWORK_CONTRIBUTOR, scope), principal, made)
    if live and builder.jobs and owner(live) != own:
        remedy = f"Give another name. To use it all the same, put {IDENTITY_OWNED.id} in skip_checks."
        checks.append(IDENTITY_OWNED.failed(f"Somebody else has made identity {identity.short}.", remedy))

    def described(found: Json | None) -> Json:
        client = dig(found, "properties", "clientId") or LATER
        return {"identity_id": str(identity), "client_id": client, "subscription_id": identity.subscription}

    def apply() -> Json:
        run.waiter().finish({"identity": carry_out(run, builder.jobs)})
        return described(live or azure.get(identity))

    return Plan([*checks, *grants.checks()], changes_of(builder.jobs), described(live), apply)


def _federate(builder: Builder, azure: Resources, identity: ResourceId, issuer: str, made: Job | None) -> None:
    wanted = {"issuer": issuer, "subject": f"system:serviceaccount:{_ACCOUNT}", "audiences": [_AUDIENCE]}
    existing = azure.within(identity, ids.CREDENTIAL) if builder.live[identity] else []
    if any(wanted.items() <= each["properties"].items() for each in existing):
        return
    target = identity.child(ids.CREDENTIAL, "hypershift-operator")
    before = next(({"issuer": each["properties"]["issuer"]} for each in existing if id_of(each) == target), None)
    change = Change("update" if before else "create", noun(target.kind), target.short, before, {"issuer": issuer})
    builder.add(Job(change, partial(azure.put, target, {"properties": wanted}), [made]))


def _plan_removal(run: Run, azure: Resources, kube: Kube, identity: ResourceId, own: str) -> Plan:
    removal, live = Removal(run, azure, own, identity.scope), azure.get(identity)
    if not live or identity not in removal.ours(ids.IDENTITY):
        return removal.plan([])
    for assignment in azure.roles_of(live["properties"]["principalId"], identity.scope):
        scope = assignment["properties"]["scope"]
        if "/resourcegroups/" in scope.lower():
            grant = Grant.to(identity, role_of(assignment), ResourceId.of(scope))
            removal.jobs += [revocation(azure, grant)] if grant.name == assignment["name"].lower() else []
    removal.delete(ids.IDENTITY, list(removal.jobs), only=identity)
    if Installed.read(kube).flags.get(IDENTITY_MODE[0], "").lower() == live["properties"]["clientId"].lower():
        remedy = "Give the operator another sign-in with hypershift_operator first."
        return removal.plan([IDENTITY_UNUSED.failed(f"The operator signs in as identity {identity.short}.", remedy)])
    return removal.plan([IDENTITY_UNUSED.passed("The operator does not use the identity.")])
