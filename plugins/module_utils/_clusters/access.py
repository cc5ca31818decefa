# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Access to the inside of a cluster, and the proof that it is the cluster that the task names."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from .._clients.kube import INFRASTRUCTURES, NODES, Kube
from .._clients.kube_config import ENDPOINTS
from .._clients.kube_tunnel import NAMING_OPTIONS, target_of
from .._clients.kubeconfig_files import address_of
from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.errors import ApiError, InputError, RunbookError
from .._core.run import Run
from .._providers.base import Provider

CLUSTER_ACCESS = Rule("cluster_access", "The Kubernetes API answers, and lets us list the nodes.")
SAME_CLUSTER = Rule("same_cluster", "The kubeconfig is for the cluster that the task names.")


@dataclass(frozen=True)
class Access:
    """`kube` is None without access, and `checks` then say why. `offered` is false when none was given."""

    checks: list[Check]
    kube: Kube | None = None
    snapshot: tuple[list[Json], str] = field(default_factory=lambda: ([], ""))
    offered: bool = True

    @property
    def nodes(self) -> list[Json] | None:
        return self.snapshot[0] if self.kube else None


def open_access(run: Run, provider: Provider) -> Access:
    access = connect(run, provider)
    if not access.kube:
        return access
    try:
        return replace(access, snapshot=access.kube.snapshot(NODES))
    except ApiError as error:
        return Access([CLUSTER_ACCESS.unreadable(error)])


def connect(run: Run, provider: Provider) -> Access:
    """As `open_access`, without reading the nodes."""
    try:
        target = target_of(run)
    except ApiError as error:
        return Access([CLUSTER_ACCESS.unreadable(error)])
    try:
        kube = Kube(run, target)
    except RunbookError as error:
        if not target.stated:
            return _not_offered(provider)
        if not isinstance(error, ApiError):
            raise
        return Access([CLUSTER_ACCESS.unreadable(error)])
    # The machine's default kubeconfig may be for any cluster. No other than ours is contacted.
    if not target.stated and not same_server(kube.server, provider.cluster.api_url):
        return _not_offered(provider)
    identity = SAME_CLUSTER.read(same_cluster, kube, provider)
    return Access([identity], kube if identity.status == "pass" else None)


def named_cluster(run: Run) -> Kube:
    """No provider can prove which cluster this is, so the one that `oc login` has reached last is not taken."""
    target = target_of(run)
    if not (run.given_options(NAMING_OPTIONS) or ENDPOINTS & target.settings.keys()):
        raise InputError("The task names no cluster", "Give kubeconfig (in roles: openshift_kubeconfig), or provider.")
    return Kube(run, target)


def same_cluster(kube: Kube, provider: Provider) -> Check:
    """By address or else, behind a tunnel or a proxy, by what the cluster says of itself."""
    cluster = provider.cluster
    evidence = {"server": kube.server, "api_url": cluster.api_url}
    if same_server(kube.server, cluster.api_url) or provider.runs_on(kube.get(INFRASTRUCTURES, "cluster") or {}):
        return SAME_CLUSTER.passed(f"The kubeconfig is for {provider.title} cluster {cluster.name}.", **evidence)
    return SAME_CLUSTER.failed(
        f"The kubeconfig is for another cluster ({kube.server}) than {cluster.name} ({cluster.api_url}).",
        f"Give the kubeconfig or context of {cluster.name}.",
        **evidence,
    )


def same_server(one: str | None, other: str | None) -> bool:
    return bool(one and other and address_of(one) == address_of(other))


def _not_offered(provider: Provider) -> Access:
    check = CLUSTER_ACCESS.unknown(
        "No access to this cluster was given, so its nodes were not read.",
        f"Give kubeconfig (in roles: openshift_kubeconfig). {provider.kubeconfig_source}",
    )
    return Access([check], offered=False)
