# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `hosted_cluster_iam`: a cluster's identities, and the service accounts that may act as them."""

from __future__ import annotations

from functools import partial

from ..._azure.builder import Builder, location_of, read_tags
from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources, id_of
from ..._core.checks import Rule
from ..._core.dicts import Json, dig
from ..._core.errors import InputError
from ..._core.jobs import Job, carry_out, changes_of, in_parallel
from ..._core.plan import LATER, Change, Plan
from ..._core.run import Run
from ..._core.text import listing
from ..cluster.issuer import check_issuer, issuer_url
from .files import Output, as_json, identities_document
from .naming import COMPONENTS, KMS, KMS_KEY, Component, Naming
from .options import HostedClusterIamOptions
from .teardown import plan_iam_removal

FEDERATION = Rule("federation", "Federated credentials that exist already trust the issuer that the task names.")

AUDIENCE = "openshift"


def plan_iam(run: Run) -> Plan:
    options = run.options(HostedClusterIamOptions)
    azure = Resources(run)
    naming = Naming.of(options, azure.subscription)
    group = naming.group(given=options["resource_group_name"])
    if options["state"] == "absent":
        return plan_iam_removal(run, azure, naming, group)
    if not (issuer := issuer_url(options["oidc_issuer_url"])):
        raise InputError("oidc_issuer_url was not given", "Give the address of the cluster's OIDC issuer.")

    builder = Builder(run, azure, naming.owner, location_of(options["location"]))
    builder.read([group])
    found = {id_of(identity): identity for identity in azure.within(group, ids.IDENTITY)} if builder.live[group] else {}
    wanted = COMPONENTS | ({KMS_KEY: KMS} if options["enable_kms"] or naming.identity(group, KMS) in found else {})
    names = {key: naming.identity(group, component) for key, component in wanted.items()}
    builder.live |= {name: found.get(name) for name in names.values()}
    trusted = in_parallel(lambda name: azure.within(name, ids.CREDENTIAL) if name in found else [], names.values())

    made = builder.group(group, read_tags(options["resource_group_tags"]))
    for (key, name), credentials in zip(names.items(), trusted, strict=True):
        last = builder.ensure(name, {}, made, client_id=LATER)
        # Azure refuses two writes at once on one identity.
        for change, target, body in _credentials(naming, name, wanted[key], issuer, credentials):
            last = builder.add(Job(change, partial(azure.put, target, body), [last]))

    def document(identities: list[Json | None]) -> Json:
        clients = (dig(identity, "properties", "clientId") or LATER for identity in identities)
        return identities_document(dict(zip(names, clients, strict=True)))

    output = Output(run, as_json, lambda stored: bool(stored) and stored.keys() <= {*COMPONENTS, KMS_KEY})
    planned = document([found.get(name) for name in names.values()])
    checks, writes = output.plan(planned)
    changes = changes_of(builder.jobs)
    if any(change.kind == "federated credential" for change in changes):
        checks.append(check_issuer(run, issuer, None, azure.settings.get("azure_ca_cert")))
    if others := sorted(
        {str(change.before["issuer"]) for change in changes if change.before and "issuer" in change.before}
    ):
        checks.append(
            FEDERATION.failed(
                f"The identities already have other federated credentials, for the issuer {listing(others)}. "
                "A cluster that uses them would stop working.",
                "Give that issuer as oidc_issuer_url (in playbooks: private_cluster_oidc_issuer_url). "
                "To replace the credentials instead, put federation in skip_checks.",
            )
        )
    result = {"infra_id": naming.infra_id, "resource_group_name": group.group, "workload_identities": planned}

    def apply() -> Json:
        run.waiter().finish({"identities": carry_out(run, builder.jobs)})
        final = document(in_parallel(lambda name: found.get(name) or azure.get(name), names.values()))
        output.write(final)
        return result | {"workload_identities": final}

    return Plan([*builder.checks(), *checks], changes + writes, result, apply)


def _credentials(
    naming: Naming, identity: ResourceId, component: Component, issuer: str, existing: list[Json]
) -> list[tuple[Change, ResourceId, Json]]:
    """Those that are missing. One with the same issuer and subject counts, whatever its name."""
    missing = []
    for end, account in component.accounts.items():
        wanted = {"issuer": issuer, "subject": f"system:serviceaccount:{account}"}
        alike = next((each for each in existing if wanted.items() <= each["properties"].items()), None)
        if alike and AUDIENCE in alike["properties"]["audiences"]:
            continue
        target = id_of(alike) if alike else identity.child(ids.CREDENTIAL, f"{naming.name}-{end}")
        live = next((each["properties"] for each in existing if target == each["id"]), None)
        before = live and {key: live[key] for key in wanted}
        change = Change(
            "update" if live else "create",
            "federated credential",
            target.name,
            before,
            wanted if live else {"service_account": account},
        )
        missing.append((change, target, {"properties": wanted | {"audiences": [AUDIENCE]}}))
    return missing
