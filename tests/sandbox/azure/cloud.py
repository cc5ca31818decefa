"""The simulated Azure, with the ARO HCP cluster `aro-lab` in it."""

from __future__ import annotations

from functools import partial

from .. import Json
from ..context import Context
from ..kubernetes.api import Api, eventually
from ..kubernetes.cluster import Cluster
from ..kubernetes.kubelets import serves
from ..kubernetes.machines import NODES, Stage
from ..openshift import crds
from ..openshift.cluster_version import VersionOperator
from ..openshift.identity import CONFIG, Identity, conditions, config_object
from ..openshift.residents import Residents
from ..openshift.sandboxed import Sandboxed
from .arm import REGION, SUBSCRIPTION, Arm
from .aro_backend import Backend, HcpCluster
from .aro_clusters import Lifecycle
from .aro_frontend import Frontend
from .aro_schema import AroSchema
from .compute import Compute
from .identities import Directory
from .login import CLIENT_ID, TENANT

NEW = "aro-new"


class Azure:
    def __init__(self, context: Context, inside: Cluster) -> None:
        self.arm = Arm(context)
        self.compute = Compute(self.arm)
        self.aro = Backend(context, self.compute)
        self._context, self._frontend = context, Frontend(self.arm, self.aro)
        self._insides: dict[str, tuple[VersionOperator, Sandboxed]] = {}
        self.lifecycle: Lifecycle
        if context.upstream:
            self.arm.validators.append(AroSchema(context.upstream))
        self.version_operator = VersionOperator(inside, "4.21.5", hosted=True)
        self.lab = HcpCluster(inside.name, "aro-lab-rg", inside, version_operator=self.version_operator)
        self.arm.groups |= {self.lab.resource_group, self.lab.managed_group.lower()}
        platform = {"type": "Azure", "azure": {"resourceGroupName": self.lab.managed_group.lower()}}
        self.sandboxed = Sandboxed(context)
        inside.installers += [Identity(inside, "4.21.5", platform, hosted=True).install, self.sandboxed.install]
        inside.installers += [self.version_operator.install, _degrade_console]
        self.reset()

    def serve_new_clusters(self, directory: Directory, clusters: dict[str, Cluster]) -> None:
        self.lifecycle = Lifecycle(self._frontend, self.aro, directory, partial(self._inside, clusters))

    def _inside(
        self, clusters: dict[str, Cluster], name: str, release: str, group: str
    ) -> tuple[Cluster, VersionOperator]:
        """A cluster that is created again gets the control plane of the first, without what was installed there."""
        if name in self._insides:
            operator, sandboxed = self._insides[name]
            operator.reset(release)
            if clusters[name].started:
                sandboxed.reset()
                clusters[name].api.delete("/api/v1/namespaces/openshift-config/secrets?fieldSelector=type=Opaque")
            return clusters[name], operator
        inside = clusters[name] = Cluster(self._context, name)
        operator, sandboxed = (
            VersionOperator(inside, release, hosted=True),
            Sandboxed(self._context, self.sandboxed.auth),
        )
        self._insides[name] = operator, sandboxed
        platform = {"type": "Azure", "azure": {"resourceGroupName": group.lower()}}
        inside.installers += [Identity(inside, release, platform, hosted=True).install, sandboxed.install]
        inside.installers += [operator.install, _degrade_console, Residents(inside, hosted=True).install]
        return inside, operator

    def new_host_variables(self) -> Json:
        """For a cluster that does not exist yet."""
        return {
            "openshift_provider": "aro_hcp",
            "openshift_kubeconfig": str(self._context.folder / f"{NEW}-kubeconfig"),
            "cluster_access_request_admin": True,
            "aro_hcp_cluster_location": REGION,
            "aro_hcp_cluster_version": "4.21",
            "aro_hcp_cluster_pull_secret": str(self.sandboxed.pull_secret_file),
            "aro_hcp_cluster_confirm_destroy": NEW,
        }

    def lab_state(self) -> object:
        """It differs after any change to the lab's pools or nodes, and when a pod has come, gone or failed."""
        api = self.lab.inside.api
        nodes = [node["metadata"]["resourceVersion"] for node in api.items(NODES)]
        pods = [(pod["metadata"]["uid"], serves(pod)) for pod in api.items("/api/v1/pods")]
        with self._context.lock:
            return repr(self.lab.pools), nodes, pods

    def settle_lab(self) -> None:
        """Wait until the node controller has taken its taint off the workers."""
        api, machines = self.lab.inside.api, self.lab.pools["workers"].group.machines
        eventually(lambda: not any("taints" in api.get(f"{NODES}/{each.name}")["spec"] for each in machines), "nodes")

    def reset(self, *, keep_lab_pools: bool = False) -> None:
        for cluster in self.aro.clusters:
            if cluster is self.lab and keep_lab_pools:
                continue
            for pool in list(cluster.pools.values()):
                self.aro.remove_pool(cluster, pool)
        self.arm.faults.clear()
        self.arm.latency, self.arm.login.lifetime = 0, 3600
        self.compute.reset()
        self.aro.clusters, self.aro.stuck_at = [self.lab], Stage.READY
        self.aro.scales_from_zero = False
        self.lab.state, self.lab.version, self.lab.complaint = "Succeeded", "4.21", ""
        self.lab.coming, self.lab.update = "", None
        self.lab.max_nodes_total, self.lab.external_auths, self.lab.tags = 0, [], {}
        if not keep_lab_pools:
            self.aro.seed_pool(self.lab, "workers", "Standard_D4s_v6", "4.21.3", replicas=2)

    def environment(self) -> dict[str, str]:
        return {
            "AZURE_CLOUD_ENVIRONMENT": self.arm.url,
            "AZURE_AUTHORITY_HOST": self.arm.url,
            "AZURE_SUBSCRIPTION_ID": SUBSCRIPTION,
            "AZURE_TENANT": TENANT,
            "AZURE_CLIENT_ID": CLIENT_ID,
            "AZURE_SECRET": self.arm.login.secret,
        }

    def host_variables(self) -> Json:
        return {
            "openshift_provider": "aro_hcp",
            "openshift_cluster": self.lab.name,
            "openshift_resource_group": self.lab.resource_group,
            "openshift_nodepools": [{"name": "workers", "replicas": 3}],
            "kata_pull_secret": str(self.sandboxed.pull_secret_file),
        }


def _degrade_console(api: Api) -> None:
    """There is no OAuth server, so the console cannot work until the cluster has external auth."""
    crds.install(api, ["authentications.config.openshift.io"], None)
    api.create(f"{CONFIG}/authentications", config_object("Authentication", "cluster", {"type": "OIDC"}, {}))
    degraded = conditions("RouteHealth_StatusError", "route returns 503", Available=False, Degraded=True)
    api.patch(f"{CONFIG}/clusteroperators/console/status", {"status": {"conditions": degraded}})
