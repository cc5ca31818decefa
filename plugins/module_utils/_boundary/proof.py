# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Gathering the evidence of where a cluster's control plane runs."""

from __future__ import annotations

from contextlib import suppress
from functools import cache

from .._clients.kube import CLUSTER_OPERATORS, INFRASTRUCTURES, MACHINE_CONFIGS, NODES, PODS, Kube
from .._clients.kube_tunnel import target_of
from .._clusters.access import CLUSTER_ACCESS, SAME_CLUSTER, same_cluster
from .._clusters.node_trace import VMS_ARE_WORKERS, machines_are_workers
from .._core.checks import Check
from .._core.dicts import Json, dig
from .._core.errors import ApiError, InputError
from .._core.run import Run
from .._providers.base import ClusterOptions, Provider
from .._providers.registry import provider_of
from . import judge


def prove_boundary(run: Run) -> tuple[Json, list[Check]]:
    options = run.options(ClusterOptions)
    if options["cluster"] and not options["provider"]:
        raise InputError("cluster was given without provider", "Give both, or neither.")
    provider = provider_of(run) if options["provider"] else None
    if provider:
        provider.cluster  # noqa: B018 - a cluster that the provider does not show is an error, not a finding
    facts: Json = {"hosted": None, "topology": None, "platform": None, "api_url": None}
    try:
        kube = Kube(run, target_of(run))
        infrastructure, topology = _topology(kube)
    except ApiError as error:
        return facts, [CLUSTER_ACCESS.unreadable(error), judge.TOPOLOGY.unknown("The topology could not be read.")]
    identity = [SAME_CLUSTER.read(same_cluster, kube, provider)] if provider else []
    if any(check.status == "fail" for check in identity):
        return facts, identity

    hosted = {"pass": True, "fail": False}.get(topology.status)
    facts.update(
        hosted=hosted,
        topology=dig(infrastructure, "status", "controlPlaneTopology"),
        platform=dig(infrastructure, "status", "platformStatus", "type"),
        api_url=kube.server,
    )
    return facts, [*identity, topology, *_supporting(kube, provider, hosted)]


def _topology(kube: Kube) -> tuple[Json | None, Check]:
    """A user who may not read this may still read the rest. Any other failure would only be repeated."""
    try:
        infrastructure = kube.get(INFRASTRUCTURES, "cluster")
    except ApiError as error:
        if error.status != 403:
            raise
        return None, judge.TOPOLOGY.unreadable(error)
    return infrastructure, judge.topology(infrastructure)


def _supporting(kube: Kube, provider: Provider | None, hosted: bool | None) -> list[Check]:
    nodes = cache(lambda: kube.items(NODES))

    def pods() -> Check:
        found = {namespace: kube.items(PODS.within(namespace)) for namespace in judge.CONTROL_PLANE}
        system_pods = []
        with suppress(ApiError):
            system_pods = kube.items(PODS.within("kube-system"))
        return judge.pods(found, system_pods, hosted)

    def lacks_sign_in() -> bool:
        return bool(provider and provider.lacks_sign_in())

    checks = [
        judge.NODES.read(lambda: judge.nodes(nodes(), hosted)),
        judge.PODS.read(pods),
        judge.OPERATORS.read(lambda: judge.operators(kube.items(CLUSTER_OPERATORS), hosted, lacks_sign_in)),
        judge.MACHINE_CONFIG.read(lambda: judge.machine_config(kube.serves(MACHINE_CONFIGS), hosted)),
    ]
    if provider:
        try:
            if (machines := provider.machines(provider.pools())) is not None:
                checks.append(machines_are_workers(machines, nodes()))
        except ApiError as error:
            checks.append(VMS_ARE_WORKERS.unreadable(error))
    return checks
