"""ROSA's stored clusters and pools, and what turns them into machines."""

from __future__ import annotations

import hashlib
import itertools
from dataclasses import dataclass, field

from .. import Json
from ..context import Context
from ..kubernetes.cluster import Cluster
from ..kubernetes.machines import Group, Machine, Stage
from ..openshift.cluster_version import VersionOperator
from . import releases, rules
from .releases import ROOT

REGION = "us-east-1"
ZONES = [f"{REGION}{letter}" for letter in "abc"]
# The VPC also has a subnet in a zone that the clusters were not installed in.
SUBNETS = {f"subnet-0{zone[-1] * 16}": zone for zone in (*ZONES, f"{REGION}f")}
INSTALLER_ROLE = "arn:aws:iam::123456789012:role/sandbox-Installer-Role"
CLUSTER_TAGS = {"cost-center": "platform"}
SECONDS_TO_REACT = 1
# What a pool's message says of a machine that has come so far.
_REASONS = {
    Stage.CREATING: "InstanceNotReady",
    Stage.BOOTED: "WaitingForNodeRef",
    Stage.REGISTERED: "NodeProvisioning",
    Stage.LABELLED: "NodeProvisioning",
}

_addresses = itertools.count(1000)


@dataclass
class Policy:
    document: Json
    starts_at: float

    @property
    def live(self) -> bool:
        return self.document["state"]["value"] not in ("failed", "cancelled")


@dataclass
class Pool:
    document: Json
    groups: list[Group]
    changed_at: float
    deleted: bool = False
    policies: list[Policy] = field(default_factory=list)

    @property
    def version(self) -> str:
        return releases.parse(self.document["version"]["id"])[0]

    def status(self) -> Json:
        """OCM passes on the reasons of HyperShift's conditions, and none of EC2's own words."""
        group, wanted = self.groups[0], rules.bounds(self.document)[0]
        if group.ready >= wanted:
            return {"current_replicas": group.ready}
        refused = {Stage.CREATING: "InstanceProvisionFailed"} if group.stuck_at == Stage.CREATING else {}
        reasons = {(_REASONS | refused)[machine.stage] for machine in group.machines if machine.stage < Stage.READY}
        if reasons:
            message = f"WaitingForAvailableMachines: {','.join(sorted(reasons))}"
        else:
            message = f"Minimum availability requires {wanted} replicas, current {group.ready} available"
        return {"current_replicas": group.ready, "message": message}


@dataclass
class RosaCluster:
    name: str
    inside: Cluster
    hosted: bool
    version: str = "4.19.30"
    channel_group: str = "stable"
    state: str = "ready"
    id: str = ""
    pools: dict[str, Pool] = field(default_factory=dict)
    agreements: set[str] = field(default_factory=set)
    external_auth: bool = False
    properties: dict[str, str] = field(default_factory=dict)
    limited_support: list[Json] = field(default_factory=list)
    version_operator: VersionOperator | None = None
    # Those of its control plane or, on Classic, of the whole cluster.
    policies: list[Policy] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.id = self.id or hashlib.sha256(self.name.encode()).hexdigest()[:32]

    @property
    def infra_id(self) -> str:
        return self.id if self.hosted else f"{self.name}-x7k2p"

    @property
    def collection(self) -> str:
        return "node_pools" if self.hosted else "machine_pools"

    @property
    def version_link(self) -> Json:
        return releases.link(self.version, self.channel_group)

    def document(self) -> Json:
        return {
            "kind": "Cluster",
            "id": self.id,
            "href": f"{ROOT}/clusters/{self.id}",
            "name": self.name,
            "domain_prefix": self.name,
            "external_id": self.inside.uuid,
            "infra_id": self.infra_id,
            "state": self.state,
            "product": {"kind": "ProductLink", "id": "rosa"},
            "region": {"kind": "CloudRegionLink", "id": REGION},
            "hypershift": {"enabled": self.hosted},
            "external_auth_config": {"enabled": self.external_auth},
            "properties": self.properties,
            "multi_az": True,
            "nodes": {"availability_zones": ZONES},
            "api": {"url": self.inside.url, "listening": "external"},
            "console": {"url": f"https://console.{self.name}.rosa.example"},
            "aws": {"sts": {"role_arn": INSTALLER_ROLE}, "tags": CLUSTER_TAGS},
            "version": releases.document(self.version, self.channel_group, {}),
        }

    def pool_document(self, pool: Pool) -> Json:
        document = {key: value for key, value in pool.document.items() if value or key not in ("labels", "taints")}
        if "taints" in document:
            document["taints"] = [{key: value for key, value in each.items() if value} for each in document["taints"]]
        if self.hosted:
            document["status"] = pool.status()
            if upgrades := releases.upgrades(pool.version, self.channel_group):
                document["version"] = {**document["version"], "available_upgrades": upgrades}
        return {**document, "href": f"{ROOT}/clusters/{self.id}/{self.collection}/{document['id']}"}


def aws_group(label: str, version: str, zone: str, instance_type: str, *roles: str, hosted: bool) -> Group:
    def describe(machine: Machine) -> tuple[dict[str, str], str]:
        labels = {
            "node.kubernetes.io/instance-type": instance_type,
            "topology.kubernetes.io/region": REGION,
            "topology.kubernetes.io/zone": zone,
            **{f"node-role.kubernetes.io/{role}": "" for role in roles},
        }
        return labels, f"aws:///{zone}/i-0{hashlib.sha256(machine.name.encode()).hexdigest()[:16]}"

    def node_name() -> str:
        return "ip-10-0-{}-{}.ec2.internal".format(*divmod(next(_addresses), 250))

    cpus = rules.MACHINE_TYPES[instance_type]
    return Group(label, 0, version, describe, vcpus=cpus, hosted=hosted, node_name=node_name, machine_set=not hosted)


class Backend:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.clusters: list[RosaCluster] = []
        # Faults: how far the machines of new pools get (with CREATING, EC2 refuses them), and why upgrades fail.
        self.stuck_at = Stage.READY
        self.upgrade_failure = ""
        self.withdrawn = dict(releases.WITHDRAWN)
        context.ticks.append(self._tick)

    def completed(self, cluster: RosaCluster, body: Json) -> Json:
        """A new pool with all that the service adds."""
        if not cluster.hosted:
            zones = [SUBNETS[subnet] for subnet in body.get("subnets", [])] or ZONES
            defaults = {"kind": "MachinePool", "availability_zones": zones, "root_volume": {"aws": {"size": 300}}}
            own = body.get("aws", {})
            return {**defaults, **body, "aws": {**own, "tags": CLUSTER_TAGS | own.get("tags", {})}}
        system = {"id": cluster.id, "name": cluster.name, "environment": "production", "legal-entity-id": "1"}
        system |= {"nodepool-ocm": body["id"], "nodepool-hypershift": f"{cluster.name}-{body['id']}"}
        tags = {f"api.openshift.com/{name}": value for name, value in system.items()}
        tags |= {"red-hat-managed": "true", "red-hat-clustertype": "rosa"}
        tags |= CLUSTER_TAGS | body["aws_node_pool"].get("tags", {})
        aws = {"instance_profile": "worker", "root_volume": {"size": 300}, "ec2_metadata_http_tokens": "optional"}
        return {
            "kind": "NodePool",
            "auto_repair": False,
            "tuning_configs": [],
            "node_drain_grace_period": {"value": 0, "unit": "minutes"},
            **body,
            "management_upgrade": {"max_surge": "1", "max_unavailable": "0", **body.get("management_upgrade", {})},
            "availability_zone": SUBNETS[body["subnet"]],
            "aws_node_pool": {**aws, **body["aws_node_pool"], "tags": tags},
            "version": releases.link(*releases.parse(body.get("version", cluster.version_link)["id"])),
        }

    def add_pool(self, cluster: RosaCluster, document: Json) -> Pool:
        name = document["id"]
        pool = cluster.pools[name] = Pool(document, [], self._context.now())
        if cluster.hosted:
            zone, kind = document["availability_zone"], document["aws_node_pool"]["instance_type"]
            pool.groups = [aws_group(f"{cluster.name}-{name}", pool.version, zone, kind, "worker", hosted=True)]
        else:
            kind, stem = document["instance_type"], f"{cluster.infra_id}-{name}"
            pool.groups = [
                aws_group(f"{stem}-{zone}", cluster.version, zone, kind, "worker", hosted=False)
                for zone in document["availability_zones"]
            ]
        for group in pool.groups:
            group.stuck_at = self.stuck_at
            cluster.inside.fleet.add(group)
        return pool

    def seed_pool(
        self, cluster: RosaCluster, name: str, replicas: int, zone: str | None = None, **more: object
    ) -> Pool:
        """A pool that has been running since before the sandbox started."""
        body: Json = {"id": name, "replicas": replicas, **more}
        if cluster.hosted:
            subnet = next(subnet for subnet in SUBNETS if SUBNETS[subnet] == (zone or ZONES[0]))
            body = {"subnet": subnet, "auto_repair": True, "aws_node_pool": {"instance_type": "m5.xlarge"}, **body}
        else:
            body = {"instance_type": "m5.xlarge", "availability_zones": [zone] if zone else ZONES, **body}
        with self._context.lock:
            pool = self.add_pool(cluster, self.completed(cluster, body))
            self._configure(cluster, pool)
            for group in pool.groups:
                cluster.inside.fleet.fill(group)
            return pool

    def remove_pool(self, cluster: RosaCluster, pool: Pool) -> None:
        with self._context.lock:
            for group in pool.groups:
                cluster.inside.fleet.remove(group)
            del cluster.pools[pool.document["id"]]

    def _tick(self) -> None:
        with self._context.lock:
            now = self._context.now()
            for cluster in self.clusters:
                for policy in [policy for policy in cluster.policies if policy.live and now >= policy.starts_at]:
                    self._upgrade_cluster(cluster, policy)
                for pool in list(cluster.pools.values()):
                    if now >= pool.changed_at + SECONDS_TO_REACT:
                        self._configure(cluster, pool)
                    for policy in [policy for policy in pool.policies if policy.live and now >= policy.starts_at]:
                        self._upgrade(cluster, pool, policy)
                    if pool.deleted and not any(group.machines for group in pool.groups):
                        self.remove_pool(cluster, pool)

    def _configure(self, cluster: RosaCluster, pool: Pool) -> None:
        fewest, most = (0, 0) if pool.deleted else (each // len(pool.groups) for each in rules.bounds(pool.document))
        labels, taints = pool.document.get("labels", {}), pool.document.get("taints", [])
        for group in pool.groups:
            group.replicas = min(max(group.replicas, fewest), most)
            if cluster.hosted:
                group.labels, group.taints = labels, taints
            elif (group.labels, group.taints) != (labels, taints):
                cluster.inside.fleet.remark(group, labels, taints)

    def _upgrade_cluster(self, cluster: RosaCluster, policy: Policy) -> None:
        """The version changes with the control plane, and so on Classic before the workers are done."""
        operator, version = cluster.version_operator, policy.document["version"]
        assert operator
        if self.upgrade_failure:
            policy.document["state"] = {"value": "failed", "description": self.upgrade_failure}
            return
        policy.document["state"] = {"value": "started"}
        operator.request(version)
        if operator.applied == version:
            cluster.version = version
            if operator.is_done:
                cluster.policies.remove(policy)

    def _upgrade(self, cluster: RosaCluster, pool: Pool, policy: Policy) -> None:
        group, version = pool.groups[0], policy.document["version"]
        if self.upgrade_failure:
            policy.document["state"] = {"value": "failed", "description": self.upgrade_failure}
            return
        policy.document["state"] = {"value": "started"}
        if group.blocked:
            policy.document["state"] = {"value": "delayed", "description": "The upgrade takes longer than expected"}
        cluster.inside.fleet.upgrade(group, version)
        if group.settled and all(machine.version == version for machine in group.machines):
            pool.document["version"] = releases.link(version, cluster.channel_group)
            pool.policies.remove(policy)
