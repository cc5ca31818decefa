# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `aro_hcp_infra`: all that has to exist in a subscription before an ARO HCP cluster can."""

from __future__ import annotations

from collections.abc import Iterator
from ipaddress import IPv4Network

from .._azure import ranges
from .._azure.builder import GIVEN_EXIST, NETWORK_FITS, Builder, location_of
from .._azure.grants import Grants
from .._azure.resource_providers import read_provider, registrations
from .._azure.tags import owner
from .._clients import azure_ids as ids
from .._clients.azure_ids import ResourceId, region
from .._clients.azure_resources import noun
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.jobs import Job, carry_out, changes_of
from .._core.plan import Plan
from .._core.run import Run
from .._core.text import listing
from .._providers.rules import IMMUTABLE
from .infra_removal import plan_removal
from .layout import Layout, LayoutOptions
from .network_rules import network_check, unshared_check
from .place import NAMESPACE, Place, PlaceOptions
from .vault import Vault, key_version

REGION = Rule("aro_region", "Azure offers ARO HCP to the subscription in the region.")
INFRA_OWNED = Rule("infra_owned", "A resource that has one of the cluster's names was made by this collection for it.")
_PROVIDERS = (
    NAMESPACE,
    *(f"Microsoft.{name}" for name in ("Compute", "KeyVault", "ManagedIdentity", "Network", "Storage")),
)
_DEFAULT_SPACE = IPv4Network("10.0.0.0/16")


class AroHcpInfraOptions(PlaceOptions, LayoutOptions):
    vnet_cidr: str | None
    vault_visibility: str | None
    purge_vault: bool


def plan_infra(run: Run) -> Plan:
    options, place = run.options(AroHcpInfraOptions), Place.of(run)
    layout = Layout.of(options, place)
    if options["state"] == "absent":
        return plan_removal(run, place, layout, options["location"], purge=options["purge_vault"])
    result: Json = {"resource_group": place.group.group, "infra": None}
    if place.live and layout.identities.service != _service_identity(place.live):
        summary = f"Cluster {place.cluster.name} has infrastructure that was made by other means. It stays as it is."
        return Plan([INFRA_OWNED.passed(summary)], [], result, lambda: result)
    infra = _Infra(run, place, layout)

    def apply() -> Json:
        waiter = run.waiter()
        waiter.finish({"resource providers": carry_out(run, infra.registrations)})
        waiter.finish({"infrastructure": carry_out(run, infra.builder.jobs)})
        return result | {"infra": infra.document(place.azure.get(infra.vault.key))}

    planned = result | {"infra": infra.document(infra.builder.live[infra.vault.key])}
    return Plan(infra.checks, changes_of(infra.registrations + infra.builder.jobs), planned, apply)


class _Infra:
    def __init__(self, run: Run, place: Place, layout: Layout) -> None:
        self._place, self._layout = place, layout
        options = run.options(AroHcpInfraOptions)
        self._location = location_of(options["location"] or dig(place.live, "location"))
        self.builder = builder = Builder(run, place.azure, place.owner, self._location, options["tags"])
        builder.read([place.group, *layout.groups, *layout.resources])
        self.vault = Vault(place, layout, builder, self._location, options["vault_visibility"])
        self._asked_space = ranges.given_range(options["vnet_cidr"], "vnet_cidr", 23)
        self.registrations, self.checks = registrations(place.azure, _PROVIDERS)
        self.checks += [*self._preconditions(), *self.vault.checks()]
        group = builder.group(place.group)
        made = {} if layout.is_network_given else self._network(group)
        subnets = [made.get(layout.subnet), made.get(layout.integration_subnet)]
        made[layout.vault] = self.vault.build(group, made.get(layout.vnet), subnets)
        made |= {identity: builder.ensure(identity, {}, group) for identity in layout.identities.all}
        self._assign_roles(made)
        self.checks += builder.checks()

    def document(self, key: Json | None) -> Json:
        return self._layout.document() | {
            "machine_cidr": str(self._space),
            "vault_visibility": self.vault.visibility,
            "key_name": self.vault.key.name,
            "key_version": key_version(key),
        }

    @property
    def _space(self) -> IPv4Network:
        """The block of the VNet in which the nodes are."""
        vnet, subnet = self.builder.live[self._layout.vnet], self.builder.live[self._layout.subnet]
        blocks, prefixes = ranges.space_of(vnet) if vnet else [], ranges.prefixes_of(subnet) if subnet else []
        around = [block for block in blocks if all(prefix.subnet_of(block) for prefix in prefixes)]
        return around[0] if around else self._asked_space or _DEFAULT_SPACE

    def _preconditions(self) -> Iterator[Check]:
        place, layout, live = self._place, self._layout, self.builder.live
        given = [layout.subnet, layout.integration_subnet] if layout.is_network_given else []
        given += [layout.vault] if layout.is_vault_given else []
        if missing := [f"{noun(each.kind)} {each.short}" for each in given if not live[each]]:
            yield GIVEN_EXIST.failed(f"Azure has no {listing(missing)}.", "Correct the option that names it.")
        named = [*layout.identities.all, *([] if layout.is_network_given else [layout.vnet, layout.security_group])]
        if foreign := [each.short for each in named if live[each] and owner(live[each] or {}) != place.owner]:
            remedy = f"Use another resource_group. To use them all the same, put {INFRA_OWNED.id} in skip_checks."
            yield INFRA_OWNED.failed(f"Somebody else has made {listing(foreign)}.", remedy)
        if self._asked_space not in (None, self._space):
            summary = f"VNet {layout.vnet.short} has the range {self._space}, not {self._asked_space}."
            yield NETWORK_FITS.failed(summary, "Give that as vnet_cidr, or leave the option out.")
        yield network_check(place, layout, self._location, live)
        if place.live:
            yield from self._same_as_cluster(place.live)
        else:
            yield REGION.read(self._offered)
            yield unshared_check(place, layout)

    def _same_as_cluster(self, cluster: Json) -> Iterator[Check]:
        subnet = dig(cluster, "properties", "platform", "subnetId")
        vault = dig(cluster, "properties", "etcd", "dataEncryption", "customerManaged", "kms", "vaultName") or ""
        if self._layout.subnet != subnet or self._layout.vault.name.lower() != vault.lower():
            yield IMMUTABLE.failed(
                f"Cluster {cluster['name']} has the subnet {subnet} and the key vault {vault}, and cannot get others.",
                "Give subnet_id and key_vault_id as when it was created, or create a new cluster.",
            )

    def _offered(self) -> Check:
        kinds = read_provider(self._place.azure, NAMESPACE).get("resourceTypes") or []
        own = [kind for kind in kinds if f"{NAMESPACE}/{kind['resourceType']}".lower() == ids.ARO_CLUSTER.lower()]
        regions = sorted(region(name) for kind in own for name in kind["locations"])
        if self._location in regions:
            return REGION.passed(f"Azure offers ARO HCP in {self._location}.")
        remedy = f"Use one of {listing(regions, 40)}." if regions else "Ask Red Hat or Microsoft to enable it there."
        return REGION.failed(f"Azure does not offer ARO HCP to this subscription in {self._location}.", remedy)

    def _network(self, group: Job | None) -> dict[ResourceId, Job | None]:
        """Azure refuses two writes at once on one VNet, so the subnets take turns."""
        builder, layout = self.builder, self._layout
        first, second, *_ = self._space.subnets(new_prefix=24)
        secured = builder.ensure(layout.security_group, {}, group)
        body: Json = {"addressSpace": {"addressPrefixes": [str(self._space)]}}
        vnet = builder.ensure(layout.vnet, {"properties": body}, group, address_space=str(self._space))
        body = {
            "addressPrefix": str(first),
            "networkSecurityGroup": {"id": str(layout.security_group)},
            "privateEndpointNetworkPolicies": "Disabled",
        }
        workers = builder.ensure(layout.subnet, {"properties": body}, vnet, secured, address_prefix=str(first))
        delegation = {"name": "aro-hcp", "properties": {"serviceName": ids.ARO_CLUSTER}}
        body = {"properties": {"addressPrefix": str(second), "delegations": [delegation]}}
        integration = builder.ensure(layout.integration_subnet, body, vnet, workers, address_prefix=str(second))
        return {
            layout.security_group: secured,
            layout.vnet: vnet,
            layout.subnet: workers,
            layout.integration_subnet: integration,
        }

    def _assign_roles(self, made: dict[ResourceId, Job | None]) -> None:
        builder, layout = self.builder, self._layout
        wanted = layout.grants(self._place.azure, builder.live[layout.subnet])
        groups = [grant.scope.scope for _, grant in wanted]
        builder.read(groups)
        grants = Grants(self._place.azure, [group for group in groups if builder.live[group]])
        principals = {identity: builder.principal(identity) for identity in layout.identities.all}
        for identity, grant in wanted:
            builder.jobs += grants.jobs(grant, principals[identity], made[identity], made.get(grant.scope))
        self.checks += grants.checks()


def _service_identity(cluster: Json) -> str | None:
    identities = dig(cluster, "properties", "platform", "operatorsAuthentication", "userAssignedIdentities")
    found: str | None = dig(identities, "serviceManagedIdentity")
    return found
