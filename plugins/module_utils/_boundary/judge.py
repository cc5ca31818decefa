# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What each observation says about where the control plane runs. Nothing here reads."""

from __future__ import annotations

from collections.abc import Callable

from .._core.checks import Check, Rule
from .._core.dicts import Json, condition, dig
from .._core.text import count, listing
from .._kube_objects.nodes import POOL_LABEL, labels_of, name_of, roles_of

TOPOLOGY = Rule("control_plane_topology", "Decisive: `Infrastructure/cluster` has `controlPlaneTopology: External`.")
NODES = Rule("no_control_plane_nodes", "No node has the master or control-plane role.")
PODS = Rule("no_control_plane_pods", "The namespaces of etcd and the API servers run none of those programs.")
OPERATORS = Rule("cluster_operators", "The ClusterOperators are healthy. This proves nothing about the boundary.")
MACHINE_CONFIG = Rule("no_machine_config_api", "The MachineConfig API, which a hosted cluster lacks, is absent.")

# Each namespace, and the container that makes a pod there a part of the control plane.
CONTROL_PLANE = {
    "openshift-etcd": "etcd",
    "openshift-kube-apiserver": "kube-apiserver",
    "openshift-kube-controller-manager": "kube-controller-manager",
    "openshift-kube-scheduler": "kube-scheduler",
    "openshift-apiserver": "openshift-apiserver",
}
_LOOK_ALIKES = ("kube-apiserver-proxy-", "konnectivity-agent-", "kas-connection-checker-")
# HyperShift writes these as healthy whatever happens.
_CONSTANT_OPERATORS = {
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "openshift-apiserver",
    "openshift-controller-manager",
    "operator-lifecycle-manager-packageserver",
}
_STANDALONE = "That is normal on a standalone cluster. If you expected a hosted one, check the kubeconfig."


def topology(infrastructure: Json | None) -> Check:
    value = dig(infrastructure, "status", "controlPlaneTopology")
    evidence = {"controlPlaneTopology": value, "platform": dig(infrastructure, "status", "platformStatus", "type")}
    if not value:
        return TOPOLOGY.unknown(
            "The cluster has no Infrastructure object that states its topology.", "Check that it is OpenShift 4."
        )
    if value == "External":
        return TOPOLOGY.passed("The cluster itself states that its control plane is external.", **evidence)
    return TOPOLOGY.failed(f"The control plane runs inside this cluster (topology {value}).", _STANDALONE, **evidence)


def nodes(every: list[Json], hosted: bool | None) -> Check:
    masters = [node for node in every if {"master", "control-plane"} & set(roles_of(node))]
    roles = sorted({role for node in every for role in roles_of(node)})
    if not masters:
        return NODES.passed(f"The cluster has {count(len(every), 'node')}, and no master among them.", roles=roles)
    names = [name_of(node) for node in masters]
    if hosted or all(POOL_LABEL in labels_of(node) for node in masters):
        return NODES.warned(
            f"A control-plane label is on worker {listing(names)}. It is only a label.",
            "Remove it, as it misleads people and schedulers.",
            nodes=names,
        )
    return NODES.failed(f"The cluster has control-plane nodes: {listing(names)}.", _STANDALONE, nodes=names)


def pods(by_namespace: dict[str, list[Json]], system_pods: list[Json], hosted: bool | None) -> Check:
    real: list[str] = []
    others = [f"kube-system/{name}" for name in map(name_of, system_pods) if name.startswith(_LOOK_ALIKES)]
    for namespace, found in by_namespace.items():
        for pod in found:
            runs = any(container["name"] == CONTROL_PLANE[namespace] for container in pod["spec"]["containers"])
            (real if runs else others).append(f"{namespace}/{name_of(pod)}")
    if not real:
        return PODS.passed(
            "The API server answers, yet no etcd, API server, controller manager or scheduler runs in the cluster.",
            namespaces=list(by_namespace),
            **({"look_alikes_ignored": listing(others, 8)} if others else {}),
        )
    if hosted:
        return PODS.warned(
            f"Named like the control plane, but no part of it: {listing(real)}.", "Find out who runs them.", pods=real
        )
    return PODS.failed(f"The control plane's pods run in this cluster: {listing(real)}.", _STANDALONE, pods=real)


def operators(every: list[Json], hosted: bool | None, lacks_sign_in: Callable[[], bool]) -> Check:
    unhealthy = [
        name_of(each)
        for each in every
        if condition(each, "Available").get("status") != "True" or condition(each, "Degraded").get("status") == "True"
    ]
    constant = sorted(_CONSTANT_OPERATORS.intersection(map(name_of, every))) if hosted else []
    evidence = {"always_reported_healthy": constant} if constant else {}
    if not every:
        return OPERATORS.unknown("The cluster lists no ClusterOperator.", "Check that its installation has finished.")
    if unhealthy == ["console"] and lacks_sign_in():
        return OPERATORS.passed(
            "Only ClusterOperator console is degraded, which is normal: the cluster has no external auth yet.",
            operators=unhealthy,
            **evidence,
        )
    if unhealthy:
        hint = " On ARO HCP, console is degraded until the cluster has external auth." if hosted else ""
        return OPERATORS.warned(
            f"Unavailable or degraded: ClusterOperator {listing(unhealthy)}.",
            "See 'oc describe clusteroperator'. This does not bear on where the control plane runs."
            + (hint if "console" in unhealthy else ""),
            operators=unhealthy,
            **evidence,
        )
    return OPERATORS.passed(f"All {len(every)} ClusterOperators are available and not degraded.", **evidence)


def machine_config(served: bool, hosted: bool | None) -> Check:
    if not served:
        return MACHINE_CONFIG.passed("The cluster has no MachineConfig API: its nodes are configured from outside.")
    if hosted:
        return MACHINE_CONFIG.warned(
            "The cluster has a MachineConfig API, which nothing acts on.", "Do not rely on it."
        )
    return MACHINE_CONFIG.failed("The cluster configures its own machines through MachineConfigs.", _STANDALONE)
