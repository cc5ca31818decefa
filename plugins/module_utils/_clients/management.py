# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A HyperShift management cluster's API, and the hosted clusters on it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypedDict, cast

from .._core.dicts import Json, dig
from .._core.errors import InputError, RunbookError
from .._core.input_values import DNS_LABEL
from .._core.run import CLUSTER_ID, Run, from_environment
from .._core.text import listing
from .kube import SECRETS, Kube, Resource, secret_value
from .kube_config import KubeSettings, KubeTarget

HOSTED_CLUSTERS = Resource("hostedclusters", "hypershift.openshift.io", "v1beta1")
NODE_POOLS = Resource("nodepools", "hypershift.openshift.io", "v1beta1")
LINK_SERVICES = Resource("azureprivatelinkservices", "hypershift.openshift.io", "v1beta1")

DEFAULT_NAMESPACE = "clusters"
MANAGEMENT_OPTIONS: Json = {
    "management_kubeconfig": {"type": "raw"},
    "management_kubeconfig_content": {"type": "str", "no_log": True},
    "management_context": {"type": "str"},
    "management_host": {"type": "str"},
    "management_api_key": {"type": "str", "no_log": True},
    "management_ca_cert": {"type": "path"},
}
HOSTED_OPTIONS: Json = {"cluster": {"type": "str", "required": True}, "namespace": {"type": "str"}}


class HostedOptions(TypedDict):
    cluster: str
    namespace: str | None


def dns_label(value: str | None, option: str) -> str:
    label = (value or "").strip().lower()
    if not DNS_LABEL.fullmatch(label):
        remedy = "Give at most 63 letters, digits and inner hyphens."
        raise InputError(f"{option} cannot be '{value}'" if label else f"{option} was not given", remedy)
    return label


def management_target(run: Run) -> KubeTarget | None:
    """The machine's default kubeconfig could be that of any cluster, so only a variable of our own stands in."""
    given = run.given_options(MANAGEMENT_OPTIONS)
    if not given.keys() & {"management_kubeconfig_content", "management_host"}:
        given = from_environment({"management_kubeconfig": ["RUNBOOK_MANAGEMENT_KUBECONFIG"]}) | given
    settings = {name.removeprefix("management_"): value for name, value in given.items()}
    return KubeTarget(cast(KubeSettings, settings), prefix="management_") if settings else None


def open_management(run: Run) -> Kube:
    if target := management_target(run):
        return Kube(run, target)
    raise InputError(
        "No management cluster was named",
        "Give management_kubeconfig (in roles: the host variable openshift_management_kubeconfig).",
    )


def all_hosted_clusters(kube: Kube, namespace: str = "") -> list[Json]:
    return kube.items(HOSTED_CLUSTERS.within(namespace)) if kube.serves(HOSTED_CLUSTERS) else []


@dataclass(frozen=True)
class Hosted:
    """One hosted cluster, which need not exist."""

    kube: Kube
    namespace: str
    name: str

    @classmethod
    def of(cls, run: Run) -> Hosted:
        options = run.options(HostedOptions)
        namespace = dns_label((options["namespace"] or "").strip() or DEFAULT_NAMESPACE, "namespace")
        return cls(open_management(run), namespace, dns_label(options["cluster"], "cluster"))

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def control_plane(self) -> str:
        """The namespace in which its control plane runs."""
        return f"{self.namespace}-{self.name}"

    def find(self) -> Json | None:
        found = self.kube.get(HOSTED_CLUSTERS.within(self.namespace), self.name)
        self.kube.run.works_on(CLUSTER_ID, f"hosted cluster {self}", lambda: dig(found, "spec", "clusterID"))
        return found

    def read(self) -> Json:
        if found := self.find():
            return found
        others = (each["metadata"]["name"] for each in all_hosted_clusters(self.kube, self.namespace))
        raise RunbookError(
            f"There is no hosted cluster {self} at {self.kube.server}",
            f"Check cluster and namespace. The clusters in that namespace are: {listing(others)}.",
            code="not_found",
        )

    def pools(self) -> list[Json]:
        return self.own(self.kube.items(NODE_POOLS.within(self.namespace)))

    def own(self, pools: list[Json]) -> list[Json]:
        return [pool for pool in pools if pool["spec"]["clusterName"] == self.name]

    def link_services(self) -> list[Json]:
        return self.kube.items(LINK_SERVICES.within(self.control_plane)) if self.kube.serves(LINK_SERVICES) else []

    def admin_kubeconfig(self, cluster: Json) -> bytes | None:
        """None until the control plane is up."""
        name = dig(cluster, "status", "kubeconfig", "name")
        return secret_value(self.kube.get(SECRETS.within(self.namespace), name), "kubeconfig") if name else None
