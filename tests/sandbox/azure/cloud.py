"""The simulated Azure, with the ARO HCP cluster `aro-lab` in it."""

from __future__ import annotations

from .. import Json
from ..context import Context
from ..kubernetes.api import Api
from ..kubernetes.cluster import Cluster
from ..kubernetes.machines import Stage
from ..openshift.identity import CONFIG, Identity, conditions
from ..openshift.sandboxed import Sandboxed
from .arm import SUBSCRIPTION, Arm
from .aro_backend import Backend, HcpCluster
from .aro_frontend import Frontend
from .aro_schema import AroSchema
from .compute import Compute
from .login import CLIENT_ID, TENANT


class Azure:
    def __init__(self, context: Context, inside: Cluster) -> None:
        self.arm = Arm(context)
        self.compute = Compute(self.arm)
        self.aro = Backend(context, self.compute)
        Frontend(self.arm, self.aro)
        if context.upstream:
            self.arm.validators.append(AroSchema(context.upstream))
        self.lab = HcpCluster(inside.name, "aro-lab-rg", inside)
        self.arm.groups |= {self.lab.resource_group, self.lab.managed_group.lower()}
        platform = {"type": "Azure", "azure": {"resourceGroupName": self.lab.managed_group.lower()}}
        self.sandboxed = Sandboxed(context)
        inside.installers += [Identity(inside, "4.21.5", platform, hosted=True).install, self.sandboxed.install]
        inside.installers.append(_degrade_console)
        self.reset()

    def reset(self) -> None:
        for cluster in self.aro.clusters:
            for pool in list(cluster.pools.values()):
                self.aro.remove_pool(cluster, pool)
        self.arm.faults.clear()
        self.arm.latency, self.arm.login.lifetime = 0, 3600
        self.compute.reset()
        self.aro.clusters, self.aro.stuck_at = [self.lab], Stage.READY
        self.aro.scales_from_zero = False
        self.lab.state, self.lab.version, self.lab.complaint = "Succeeded", "4.21", ""
        self.lab.max_nodes_total, self.lab.external_auths = 0, []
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
    degraded = conditions("RouteHealth_StatusError", "route returns 503", Available=False, Degraded=True)
    api.patch(f"{CONFIG}/clusteroperators/console/status", {"status": {"conditions": degraded}})
