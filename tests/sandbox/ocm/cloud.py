"""The simulated ROSA, with the clusters `rosa-hcp` and `rosa-classic` in it."""

from __future__ import annotations

import json
from functools import partial

from ..context import Context
from ..kubernetes.cluster import Cluster
from ..kubernetes.machines import Stage
from ..openshift import managed
from ..openshift.cluster_version import VersionOperator
from ..openshift.identity import Identity
from ..openshift.monitoring import config_map_path
from ..openshift.monitoring_config import PLATFORM
from ..openshift.platform import Platform
from .access import Access
from .backend import REGION, ZONES, Backend, Pool, RosaCluster, aws_group
from .frontend import Ocm
from .releases import WITHDRAWN
from .schema import OcmSchema
from .sso import CLIENT_ID


class Rosa:
    def __init__(self, context: Context, hcp: Cluster, classic: Cluster) -> None:
        self._context = context
        self.backend = Backend(context)
        self.ocm = Ocm(context, self.backend)
        if context.upstream:
            self.ocm.validators.append(OcmSchema(context.upstream))
        self.hcp, self.classic = (
            RosaCluster(hcp.name, hcp, hosted=True),
            RosaCluster(classic.name, classic, hosted=False),
        )
        self.version_operators: dict[str, VersionOperator] = {}
        self.platforms = {cluster.name: self._install(cluster) for cluster in (self.hcp, self.classic)}
        self.access = Access(self.ocm, [self.hcp, self.classic])
        self._add_red_hats_nodes()
        self._seeded: list[tuple[Pool, object]] = []
        self.reset()

    def reset(self) -> None:
        with self._context.lock:
            for cluster in (self.hcp, self.classic):
                cluster.version, cluster.policies = RosaCluster.version, []
        for operator in self.version_operators.values():
            operator.reset()
        for platform in self.platforms.values():
            platform.reset()
        with self._context.lock:
            self.ocm.faults.clear()
            self.ocm.sso.reset()
            self.access.reset()
            self.backend.clusters = [self.hcp, self.classic]
            self.backend.stuck_at, self.backend.upgrade_failure = Stage.READY, ""
            self.backend.withdrawn = dict(WITHDRAWN)
            for cluster in self.backend.clusters:
                cluster.state, cluster.channel_group, cluster.agreements = "ready", "stable", set()
                cluster.limited_support, cluster.properties, cluster.external_auth = [], {}, False
                self._reset_pools(cluster)

    def environment(self) -> dict[str, str]:
        return {
            "OCM_URL": self.ocm.url,
            "OCM_TOKEN_URL": self.ocm.sso.url,
            "OCM_CLIENT_ID": CLIENT_ID,
            "OCM_CLIENT_SECRET": self.ocm.sso.secret,
            "OCM_CONFIG": str(self._context.folder / "ocm.json"),
        }

    def give_monitoring_storage(self) -> None:
        """As the administrator of a production cluster does. A new ROSA HCP cluster has none."""
        claim = {"volumeClaimTemplate": {"spec": {"resources": {"requests": {"storage": "10Gi"}}}}}
        config = json.dumps({"prometheusK8s": claim, "alertmanagerMain": claim})
        config_map = {"metadata": {"name": PLATFORM}, "data": {"config.yaml": config}}
        self.hcp.inside.api.create(config_map_path(PLATFORM).rpartition("/")[0], config_map)
        self.platforms[self.hcp.name].settle()

    def _reset_pools(self, cluster: RosaCluster) -> None:
        """Untouched pools stay: new nodes would make every pod start again."""
        for pool in list(cluster.pools.values()):
            touched = pool.deleted or pool.policies or not all(group.settled for group in pool.groups)
            touched = touched or any(group.version != cluster.version for group in pool.groups)
            if touched or not any(pool is each and pool.document is document for each, document in self._seeded):
                self.backend.remove_pool(cluster, pool)
        hosted = {f"workers-{index}": (1, zone) for index, zone in enumerate(ZONES)}
        for name, (replicas, zone) in (hosted if cluster.hosted else {"worker": (3, None)}).items():
            if name not in cluster.pools:
                pool = self.backend.seed_pool(cluster, name, replicas, zone)
                self._seeded.append((pool, pool.document))

    def _install(self, cluster: RosaCluster) -> Platform:
        aws = {"region": REGION, "resourceTags": [{"key": "red-hat-clustertype", "value": "rosa"}]}
        identity = Identity(
            cluster.inside, cluster.version, {"type": "AWS", "aws": aws}, cluster.hosted, cluster.infra_id
        )
        platform = Platform(identity)
        operator = VersionOperator(cluster.inside, cluster.version, hosted=cluster.hosted, managed=True)
        cluster.version_operator = self.version_operators[cluster.name] = operator
        cluster.inside.installers += [
            identity.install,
            operator.install,
            partial(managed.install, hosted=cluster.hosted),
            platform.install,
        ]
        return platform

    def _add_red_hats_nodes(self) -> None:
        cluster = self.classic
        for zone in ZONES:
            for roles, kind in ((["master"], "m5.2xlarge"), (["infra", "worker"], "r5.xlarge")):
                group = aws_group(
                    f"{cluster.infra_id}-{roles[0]}-{zone}", cluster.version, zone, kind, *roles, hosted=False
                )
                group.replicas, group.taints = (
                    1,
                    [{"key": f"node-role.kubernetes.io/{roles[0]}", "effect": "NoSchedule"}],
                )
                cluster.inside.fleet.add(group)
                cluster.inside.fleet.fill(group)
