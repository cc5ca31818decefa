# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `hosted_cluster_infra`: a cluster's resource groups, network, private zone and roles."""

from __future__ import annotations

from collections.abc import Iterator
from ipaddress import IPv4Network

from ..._azure import ranges
from ..._azure.builder import GIVEN_EXIST, NETWORK_FITS, Builder, location_of, read_tags
from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId, region
from ..._clients.azure_resources import Resources, id_of
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._core.errors import InputError
from ..._core.input_values import about, domain, words
from ..._core.jobs import Job, carry_out, changes_of, in_parallel
from ..._core.plan import LATER, Kind, Plan
from ..._core.run import Run
from ..._core.text import listing
from ..private_link.rules import linked_vnet
from .encryption import find_vault, read_key_id
from .files import Output, as_yaml, given_mapping, identities_document, read_identities
from .layout import Layout
from .naming import KMS, KMS_KEY, Naming
from .options import HostedClusterInfraOptions, InfraOptions
from .roles import Assignments, role_table
from .teardown import plan_infra_removal

PUBLIC_ZONE = Rule("public_zone", "The subscription has a public DNS zone for the base domain.")

_DEFAULT_SPACE = IPv4Network("10.0.0.0/16")


def plan_infra(run: Run) -> Plan:
    options = run.options(HostedClusterInfraOptions)
    azure = Resources(run)
    naming = Naming.of(options, azure.subscription)
    if options["state"] == "absent":
        return plan_infra_removal(run, azure, naming)
    identities = given_mapping(options, "workload_identities", "workload_identities_file")
    infra = Infra(run, azure, naming, identities, assign=options["assign_identity_roles"])
    output = Output(run, as_yaml, lambda stored: stored.get("infraID") == naming.infra_id)
    checks, writes = output.plan(infra.document)

    def apply() -> Json:
        run.waiter().finish({"infrastructure": carry_out(run, infra.jobs)})
        output.write(infra.document)
        return {"infra": infra.document}

    return Plan(infra.checks + checks, changes_of(infra.jobs) + writes, {"infra": infra.document}, apply)


class Infra:
    """`document` is the infra file."""

    def __init__(self, run: Run, azure: Resources, naming: Naming, identities: Json | None, *, assign: bool) -> None:
        self._options = options = run.options(InfraOptions)
        self._run, self._azure, self._naming = run, azure, naming
        client_ids = read_identities(identities)
        if not client_ids:
            raise InputError(
                "No workload identities were given", "Give workload_identities or workload_identities_file."
            )
        base_domain = options["base_domain"] or ""
        if not base_domain.strip():
            raise InputError("base_domain was not given", "Give the name of a public DNS zone in the subscription.")
        self._domain, self._location = domain(base_domain, "base_domain"), location_of(options["location"])
        self._layout = layout = Layout.of(options, naming)
        self._builder = builder = Builder(run, azure, naming.owner, self._location)
        zone = layout.main.child(ids.PRIVATE_ZONE, f"{naming.name}.{self._domain}")
        legacy = layout.main.child(ids.PRIVATE_ZONE, f"{naming.name}-azurecluster.{self._domain}")
        builder.read([*layout.groups, *layout.resources, zone, legacy])
        zone = legacy if builder.live[legacy] and not builder.live[zone] else zone
        public, found = self._public_zone()
        self.checks = [found, *self._network_checks()]

        groups = {group: builder.group(group, read_tags(options["resource_group_tags"])) for group in layout.own_groups}
        self._zone(zone, self._network(groups), groups.get(layout.main))
        self._outbound(groups.get(layout.main))
        self.checks += builder.checks()
        self.jobs = builder.jobs
        kms, vault = dig(identities, KMS_KEY), None
        if key := (options["encryption_key_id"] or "").strip():
            if not kms:
                raise InputError(
                    "encryption_key_id needs the identity for Key Vault", "Run hosted_cluster_iam with enable_kms."
                )
            vault, usable = find_vault(azure, read_key_id(key))
            self.checks.append(usable)
        if assign and public:
            scopes, roles, clients = layout.scopes | {"dns": public.scope}, role_table(options), dict(client_ids)
            if vault:
                scopes["vault"], roles[KMS_KEY] = vault, KMS.role
                clients[KMS_KEY] = kms if kms == LATER else kms.lower()
            assignments = Assignments(azure, naming, scopes, clients)
            absent = {group: groups.get(group) for group in layout.groups if not builder.live[group]}
            self.jobs += assignments.jobs(roles, absent)
            self.checks += assignments.checks
        self.document: Json = {
            "baseDomain": self._domain,
            "bootImageID": "",
            "controlPlaneMIs": None,
            "dataPlaneIdentities": dict.fromkeys(
                ("diskMSIClientID", "fileMSIClientID", "imageRegistryMSIClientID"), ""
            ),
            "infraID": naming.infra_id,
            "privateZoneID": str(zone),
            "publicZoneID": str(public or ""),
            "region": self._location,
            "resourceGroupName": layout.main.group,
            "securityGroupID": str(layout.security_group),
            "subnetID": str(layout.subnet),
            "vnetID": str(layout.vnet),
            "workloadIdentities": identities_document(client_ids),
        } | ({KMS_KEY: kms} if kms else {})

    def _public_zone(self) -> tuple[ResourceId | None, Check]:
        group = (self._options["dns_zone_rg_name"] or "").strip()
        zones = list(map(id_of, self._azure.everywhere(self._naming.subscription, ids.PUBLIC_ZONE)))
        found = [
            zone for zone in zones if zone.name.lower() == self._domain and group.lower() in ("", zone.group.lower())
        ]
        if len(found) == 1:
            # Azure lists a zone's group in lower case, while the name of a role assignment follows the user's spelling.
            zone = ResourceId(found[0].subscription, group or found[0].group).child(ids.PUBLIC_ZONE, found[0].name)
            return zone, PUBLIC_ZONE.passed(f"The public zone {self._domain} is in resource group {zone.group}.")
        if found:
            summary = (
                f"Several resource groups have a public zone {self._domain}: {listing(zone.group for zone in found)}."
            )
            return None, PUBLIC_ZONE.failed(summary, "Give dns_zone_rg_name.")
        return None, PUBLIC_ZONE.failed(
            f"There is no public DNS zone {self._domain} in "
            f"{f'resource group {group}' if group else 'the subscription'}. Even a Private cluster needs one.",
            f"Create it, or correct base_domain. The zones are: {listing(zone.short for zone in zones)}.",
        )

    def _ranges(self) -> tuple[IPv4Network | None, IPv4Network | None]:
        space, part = self._options["vnet_cidr"], self._options["subnet_cidr"]
        return ranges.given_range(space, "vnet_cidr", 28), ranges.given_range(part, "subnet_cidr", 28)

    def _new_space(self) -> IPv4Network:
        """For a VNet that is to be peered, one that neither a peer nor a peer's other peers have."""
        with about("peer_vnets"):
            peers = [ResourceId.of(each, ids.VNET) for each in words(self._options["peer_vnets"])]
        if not peers or self._ranges()[1]:
            return _DEFAULT_SPACE
        own = self._layout.vnet
        if approved := self._run.approved_value(Kind.VNET, own.short, "address_space"):
            return IPv4Network(approved)
        vnets = filter(None, in_parallel(self._azure.get, peers))
        taken = [block for vnet in vnets for block in (*ranges.space_of(vnet), *ranges.peered_ranges(vnet, own))]
        if not (free := ranges.range_among_peers(self._naming.owner, taken)):
            raise InputError("The peer VNets leave no /20 of 10.0.0.0/9 free", "Give vnet_cidr.")
        return free

    def _network_checks(self) -> Iterator[Check]:
        live, layout = self._builder.live, self._layout
        if missing := [each.short for each in layout.given if not self._builder.coming(each)]:
            yield GIVEN_EXIST.failed(
                f"Azure has no {listing(missing)}.", "Correct the option that names it, or leave that out."
            )
        if not (vnet := live[layout.vnet]):
            return
        (space, part), subnet = self._ranges(), live[layout.subnet]
        faults = (
            [f"is in {vnet['location']}, not {self._location}"] if region(vnet["location"]) != self._location else []
        )
        if space and space not in ranges.space_of(vnet):
            faults.append(f"has the range {listing(map(str, ranges.space_of(vnet)))}, not {space}")
        if part and subnet and part not in ranges.prefixes_of(subnet):
            faults.append(f"has the subnet {listing(map(str, ranges.prefixes_of(subnet)))}, not {part}")
        if faults:
            yield NETWORK_FITS.failed(
                f"VNet {layout.vnet.short} {' and '.join(faults)}.",
                "Give those values, or destroy the cluster's infrastructure first.",
            )

    def _network(self, groups: dict[ResourceId, Job | None]) -> Job | None:
        """The subnet has a request of its own, so that the VNet need not wait for the security group."""
        layout, builder = self._layout, self._builder
        secured = None
        if layout.security_group not in layout.given:
            secured = builder.ensure(layout.security_group, {}, groups.get(layout.security_group.scope))
        if layout.vnet in layout.given:
            return None
        space, part = self._ranges()
        live = builder.live[layout.vnet]
        space = space or next(iter(ranges.space_of(live) if live else []), None) or self._new_space()
        part = part or next(space.subnets(new_prefix=max(24, space.prefixlen)))
        if not part.subnet_of(space):
            raise InputError(f"subnet_cidr {part} is not within the VNet's {space}", "Correct it, or vnet_cidr.")
        body: Json = {"properties": {"addressSpace": {"addressPrefixes": [str(space)]}}}
        made = builder.ensure(layout.vnet, body, groups.get(layout.vnet.scope), address_space=str(space))
        body = {"properties": {"addressPrefix": str(part), "networkSecurityGroup": {"id": str(layout.security_group)}}}
        builder.ensure(layout.subnet, body, made, secured, address_prefix=str(part))
        return made

    def _zone(self, zone: ResourceId, vnet: Job | None, group: Job | None) -> None:
        builder, own = self._builder, self._layout.vnet
        links = self._azure.within(zone, ids.ZONE_LINK) if builder.live[zone] else []
        live = next((link for link in links if linked_vnet(link) == own), None)
        link = id_of(live) if live else zone.child(ids.ZONE_LINK, self._naming.stem)
        builder.live[link] = live
        made = builder.ensure(zone, {"location": "global"}, group)
        builder.link(link, own, made, vnet)

    def _outbound(self, group: Job | None) -> None:
        """The workers' way out to the internet."""
        name, address, balancer = self._naming.infra_id, self._layout.public_ip, self._layout.balancer
        fixed = {"publicIPAddressVersion": "IPv4", "publicIPAllocationMethod": "Static", "idleTimeoutInMinutes": 4}
        made = self._builder.ensure(address, {"sku": {"name": "Standard"}, "properties": fixed}, group)
        parts = {
            "frontendIPConfigurations": {
                "privateIPAllocationMethod": "Dynamic",
                "publicIPAddress": {"id": str(address)},
            },
            "backendAddressPools": {},
            "probes": {
                "protocol": "Http",
                "port": 30595,
                "requestPath": "/healthz",
                "intervalInSeconds": 5,
                "probeThreshold": 2,
            },
            "outboundRules": {
                "protocol": "All",
                "allocatedOutboundPorts": 1024,
                "enableTcpReset": True,
                "idleTimeoutInMinutes": 4,
                "backendAddressPool": {"id": f"{balancer}/backendAddressPools/{name}"},
                "frontendIPConfigurations": [{"id": f"{balancer}/frontendIPConfigurations/{name}"}],
            },
        }
        properties = {key: [{"name": name, "properties": value}] for key, value in parts.items()}
        self._builder.ensure(balancer, {"sku": {"name": "Standard"}, "properties": properties}, made, group)
