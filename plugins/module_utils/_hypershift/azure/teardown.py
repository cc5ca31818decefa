# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Removing a cluster's Azure resources: only those that can be shown to be its own."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import partial

from ..._azure import blockers
from ..._azure.grants import Grant, revocation
from ..._azure.removal import CLUSTER_GONE, LEFT_BEHIND, deletion, title, unlink
from ..._azure.tags import owner
from ..._clients import azure_ids as ids
from ..._clients.azure import Operation
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import Resources, id_of, noun
from ..._clients.kube import Kube
from ..._clients.management import all_hosted_clusters, management_target
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, dig
from ..._core.errors import RunbookError
from ..._core.input_values import words
from ..._core.jobs import Job, carry_out, changes_of, in_parallel
from ..._core.plan import Change, Effect, Kind, Plan
from ..._core.run import Run
from ..._core.text import listing
from ..private_link.peering import disconnect
from .group_contents import is_marked, unshared_check
from .layout import Layout
from .management_network import find_management_network
from .naming import COMPONENTS, KMS, KMS_KEY, Naming
from .options import HostedClusterIamOptions, InfraOptions

GROUPS_NAMED = Rule(
    "groups_named", "Each of `delete_resource_groups` is the cluster's, and neither the DNS nor the management one."
)
# In a group that stays, what uses a resource goes before it.
_ORDER = (ids.PRIVATE_ZONE, ids.LOAD_BALANCER, ids.PUBLIC_IP, ids.VNET, ids.SECURITY_GROUP)


def plan_infra_removal(run: Run, azure: Resources, naming: Naming) -> Plan:
    layout, kube = Layout.of(run.options(InfraOptions), naming), _management(run)
    teardown = Teardown(run, azure, naming)
    teardown.infrastructure(layout.groups, teardown.dns_groups(), kube)
    return teardown.plan([layout.main], kube)


def plan_iam_removal(run: Run, azure: Resources, naming: Naming, group: ResourceId) -> Plan:
    teardown = Teardown(run, azure, naming)
    teardown.identities(group)
    return teardown.plan([group, naming.group()], _management(run))


class Teardown:
    """`zones` are the private DNS zones that the cluster's operators make."""

    def __init__(self, run: Run, azure: Resources, naming: Naming, zones: Iterable[ResourceId] = ()) -> None:
        self._run, self._azure, self._naming = run, azure, naming
        self._zones = [zone.name.lower() for zone in zones]
        self._held: dict[ResourceId, list[Json]] = {}
        self._named_groups: list[ResourceId] = []
        self.jobs: list[Job] = []
        self.checks: list[Check] = []
        self._locks = blockers.Locks(azure)
        self._to_delete: list[ResourceId] = []
        self._networks: list[ResourceId] = []

    def plan(self, homes: list[ResourceId], kube: Kube | None) -> Plan:
        def apply() -> Json:
            self._run.waiter().finish({"Azure": carry_out(self._run, self.jobs)})
            return {}

        checks = self.checks + ([CLUSTER_GONE.read(self._gone, homes, kube)] if self.jobs else [])
        return Plan(checks, changes_of(self.jobs), {}, apply, {Effect.CONTAINER_DELETED: self.guard})

    def guard(self, changes: list[Change]) -> Iterator[Check]:
        names = {change.name for change in changes if change.kind == Kind.RESOURCE_GROUP}
        for group, held in self._held.items():
            if group.short in names:
                yield self._unshared(group, held)

    def dns_groups(self, known: ResourceId | None = None) -> list[ResourceId]:
        """Where the ingress identity may have a role. If nothing says, every group with a public zone."""
        subscription = self._naming.subscription
        if named := (self._run.options(InfraOptions)["dns_zone_rg_name"] or "").strip():
            return [ResourceId(subscription, named)]
        zones = [known] if known else map(id_of, self._azure.everywhere(subscription, ids.PUBLIC_ZONE))
        return list(dict.fromkeys(zone.scope for zone in zones))

    def infrastructure(
        self, groups: list[ResourceId], dns: list[ResourceId], kube: Kube | None, others: Iterable[ResourceId] = ()
    ) -> None:
        """`others` are what the operators delete outside these groups."""
        self._to_delete += others
        management_network = find_management_network(kube)[0] if kube else None
        protected = {
            *dns,
            *(
                [management_network.group(self._azure), management_network.network_group(self._azure)]
                if management_network
                else []
            ),
        }
        live, contents = in_parallel(self._azure.get, groups), in_parallel(self._azure.contents, groups)
        protected |= {group for group, held in zip(groups, contents, strict=True) if _having(held, ids.PUBLIC_ZONE)}
        self._named_groups = named = self._named(groups, protected)
        earlier = self._assignments([*groups, *dns]) + self._vault_roles(groups[0])
        kept = []
        for group, found, held in zip(groups, live, contents, strict=True):
            if not found:
                continue
            if group not in protected and (owner(found) == self._naming.owner or group in named):
                earlier = [self._group(group, found, held, earlier)]
                continue
            ours = [resource for resource in held if owner(resource) == self._naming.owner]
            for resource in (resource for kind in _ORDER for resource in _having(ours, kind)):
                earlier = [self._resource(resource, earlier)]
            if group not in protected and any(self._looks_ours(each) for each in held if each not in ours):
                kept.append(group.group)
        if kept:
            self.checks.append(
                LEFT_BEHIND.warned(
                    f"Resource group {listing(kept)} stays, with resources of the cluster that lack our tag, "
                    "as those of the hypershift program do.",
                    "To delete all that it holds, name it in delete_resource_groups, "
                    f"with the infra_id {self._naming.infra_id}.",
                )
            )
        self._check_blockers(groups)

    def identities(self, group: ResourceId) -> None:
        if self._run.already_planned(Change("delete", noun(ids.GROUP), group.short, None, None)):
            return
        names = {self._naming.identity(group, component) for component in (*COMPONENTS.values(), KMS)}
        found = [each for each in self._azure.within(group, ids.IDENTITY) if id_of(each) in names]
        ours = [
            each
            for each in found
            if owner(each) == self._naming.owner or self._run.options(HostedClusterIamOptions)["delete_untagged"]
        ]
        if kept := [each["name"] for each in found if each not in ours]:
            summary = f"Identity {listing(kept)} stays, since it lacks our tag, as those of the hypershift program do."
            self.checks.append(LEFT_BEHIND.warned(summary, "Set delete_untagged to delete it."))
        # A role assignment outlives its identity.
        scopes = (
            [group, *(self._naming.group(purpose) for purpose in ("", "vnet", "nsg")), *self.dns_groups()]
            if ours
            else []
        )
        roles = self._assignments(scopes, {each["properties"]["principalId"].lower() for each in ours})
        roles += self._vault_roles(group) if ours else []
        gone = [self._resource(identity, roles) for identity in ours]
        live = self._azure.get(group)
        if (
            live
            and owner(live) == self._naming.owner
            and set(map(id_of, self._azure.contents(group))) <= set(map(id_of, ours))
        ):
            self._group(group, live, [], gone)
        self._check_blockers([group])

    def _check_blockers(self, groups: list[ResourceId]) -> None:
        if self._to_delete:
            self.checks.append(self._locks.check(self._to_delete))
        if self._networks:
            self.checks.append(blockers.NETWORK_UNUSED.read(blockers.unused, self._azure, self._networks, groups))

    def _named(self, groups: list[ResourceId], protected: Collection[ResourceId]) -> list[ResourceId]:
        names = words(self._run.options(InfraOptions)["delete_resource_groups"])
        allowed = {group.group.lower(): group for group in groups if group not in protected}
        if wrong := [name for name in names if name.lower() not in allowed]:
            self.checks.append(
                GROUPS_NAMED.failed(
                    f"Resource group {listing(wrong)} is not the cluster's, "
                    "or holds a public DNS zone or the management cluster.",
                    "Take it out of delete_resource_groups. These may go: "
                    f"{listing(group.group for group in allowed.values())}.",
                )
            )
        return [allowed[name.lower()] for name in names if name.lower() in allowed]

    def _assignments(self, groups: list[ResourceId], principals: Collection[str] | None = None) -> list[Job]:
        """Those whose name is derived from the infra ID, in our spelling of the scope or in Azure's."""
        scopes, jobs, locks = list(dict.fromkeys(groups)), [], set()
        for scope, found in zip(
            scopes, in_parallel(lambda scope: self._azure.within(scope, ids.ROLE_ASSIGNMENT), scopes), strict=True
        ):
            for assignment in found:
                properties, target = assignment["properties"], scope.child(ids.ROLE_ASSIGNMENT, assignment["name"])
                spellings = (scope, ResourceId.of(properties["scope"]))
                keys = [
                    key
                    for key, part in COMPONENTS.items()
                    if target.name.lower() in (self._naming.assignment(each, part) for each in spellings)
                ]
                if not keys or (principals is not None and properties["principalId"].lower() not in principals):
                    continue
                if lock := self._locks.on(target):
                    locks.add(lock)
                else:
                    jobs.append(revocation(self._azure, Grant(keys[0], "", scope, target.name)))
        # A shared DNS group is often locked. That must not keep the cluster's own resources alive.
        if locks:
            self.checks.append(
                LEFT_BEHIND.warned(
                    f"Role assignments of the cluster stay under the {listing(sorted(locks))}.",
                    "They grant nothing once their identities are gone. To delete them, lift the lock and run "
                    "hosted_cluster_infra with state absent.",
                )
            )
        self.jobs += jobs
        return jobs

    def _vault_roles(self, group: ResourceId) -> list[Job]:
        """That of the identity for Key Vault. The vault and its key always stay."""
        identity = self._azure.get(self._naming.identity(group, KMS))
        jobs = []
        for each in self._azure.roles_of(identity["properties"]["principalId"], group) if identity else []:
            scope = each["properties"]["scope"]
            vault = ResourceId.of(scope) if ids.VAULT.lower() in scope.lower() else None
            if not vault or each["name"].lower() != self._naming.assignment(vault, KMS):
                continue
            if lock := self._locks.on(vault):
                summary = f"The cluster's role on key vault {vault.name} stays under the {lock}."
                self.checks.append(LEFT_BEHIND.warned(summary, "It grants nothing once its identity is gone."))
            else:
                jobs.append(revocation(self._azure, Grant(KMS_KEY, KMS.role, vault, each["name"])))
        self.jobs += jobs
        return jobs

    def _far_halves(self, vnet: ResourceId) -> list[Job]:
        """A VNet takes its own half of a peering along, and leaves the other one disconnected."""
        jobs = []
        for half in dig(self._azure.get(vnet), "properties", "virtualNetworkPeerings") or []:
            peer = ResourceId.of(half["properties"]["remoteVirtualNetwork"]["id"])
            own, findings = disconnect(self._azure, vnet, peer, both=False)
            if own and (lock := self._locks.on(peer)):
                summary = f"The peering on VNet {peer.short} stays under the {lock}."
                own, findings = [], [LEFT_BEHIND.warned(summary, "Lift the lock, and delete that peering.")]
            jobs += own
            self.checks += findings
        self.jobs += jobs
        return jobs

    def _group(self, group: ResourceId, found: Json, held: list[Json], earlier: list[Job]) -> Job:
        self._held[group] = held
        return self._resource(
            found | {"id": str(group)},
            earlier,
            [id_of(each) for each in _having(held, *blockers.NETWORKS)],
            holds=sorted(title(id_of(each)) for each in held),
        )

    def _unshared(self, group: ResourceId, held: list[Json]) -> Check:
        return unshared_check(self._naming, group, held, self._zones, named=group in self._named_groups)

    def _look_again(self, group: ResourceId) -> None:
        """The operators took a while to go. Nodes that outlast them are another management cluster's."""
        held = self._azure.contents(group)
        checks = [self._unshared(group, held)]
        if nodes := [title(id_of(each)) for each in _having(held, ids.VM) if is_marked(self._naming, each)]:
            summary = f"It still has nodes: {listing(nodes, 3)}."
            remedy = f"Another cluster may have the same infra ID. If not, put {CLUSTER_GONE.id} in skip_checks."
            checks.append(CLUSTER_GONE.failed(summary, remedy))
        for check in checks:
            if check.status == "fail" and not self._run.overrides(check.id):
                cause = f"Resource group {group.group} was not deleted. [{check.id}] {check.summary}"
                raise RunbookError(cause, check.remedy, code="conflict")

    def _resource(self, found: Json, earlier: list[Job], networks: Collection[ResourceId] = (), **shown: object) -> Job:
        """`networks` are the VNets and security groups within it."""
        target = id_of(found)
        self._to_delete.append(target)
        own_networks = [target] if target.kind in blockers.NETWORKS else networks
        self._networks += own_networks
        earlier = earlier + [job for each in own_networks if each.kind == ids.VNET for job in self._far_halves(each)]
        if target.kind == ids.PRIVATE_ZONE:
            links = [unlink(self._azure, link) for link in self._azure.within(target, ids.ZONE_LINK)]
            self.jobs += links
            earlier = earlier + links
        before = {"tag": owner(found), **shown}
        self.jobs.append(deletion(self._azure, found, before, earlier, partial(self._delete, target, networks)))
        return self.jobs[-1]

    def _delete(self, target: ResourceId, networks: Collection[ResourceId]) -> Operation | None:
        """The cluster has gone by now, so whatever still uses a network from another group will stay."""
        if target in self._held:
            self._look_again(target)
        if networks and not self._run.overrides(blockers.NETWORK_UNUSED.id):
            check = blockers.unused(self._azure, networks, [target])
            if check.status == "fail":
                cause = f"Resource group {target.group} cannot be deleted. {check.summary}"
                raise RunbookError(cause, check.remedy, code="conflict")
        return self._azure.delete(target)

    def _looks_ours(self, resource: Json) -> bool:
        naming, target = self._naming, id_of(resource)
        return target.kind in _ORDER and target.names[0].lower() in (naming.infra_id, naming.stem, f"{naming.stem}-nsg")

    def _gone(self, homes: list[ResourceId], kube: Kube | None) -> Check:
        infra_id = self._naming.infra_id
        if any(
            dig(change, "before", "infra_id") == infra_id for change in self._run.planned(Kind.HOSTED_CLUSTER, "delete")
        ):
            return CLUSTER_GONE.deferred("An earlier step deletes the cluster.")
        clusters = all_hosted_clusters(kube) if kube else []
        users = [
            f"hosted cluster {each['metadata']['name']}" for each in clusters if each["spec"].get("infraID") == infra_id
        ]
        for held in in_parallel(self._azure.contents, dict.fromkeys(homes)):
            users += [f"{noun(each.kind)} {each.short}" for each in map(id_of, _having(held, ids.VM, ids.ENDPOINT))]
        if users:
            return CLUSTER_GONE.failed(
                f"A cluster still runs here: {listing(users, 3)}. "
                "Its operators need their identities and roles to clean up.",
                "Run hosted_cluster with state absent first.",
            )
        return CLUSTER_GONE.passed("No cluster runs on these resources.")


def _having(resources: Iterable[Json], *kinds: str) -> list[Json]:
    return [resource for resource in resources if id_of(resource).kind in kinds]


def _management(run: Run) -> Kube | None:
    target = management_target(run)
    return Kube(run, target) if target else None
