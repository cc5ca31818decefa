# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The facts and checks behind `cluster_health_info`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, TypedDict

from .._clients.kube import Kube
from .._clients.kube_tunnel import target_of
from .._clients.thanos import WAYS, Way
from .._clusters.access import CLUSTER_ACCESS, Access, connect
from .._core.checks import Check, Rule, distinct, worst
from .._core.dicts import Json, dig
from .._core.errors import ApiError
from .._core.run import Run
from .._core.text import count, listing
from .._providers.base import ClusterOptions
from .._providers.registry import provider_of
from . import alerts, certificates, extensions, nodes, olm, operators, release, support, updates, upgrade, workloads
from .cluster import Inspected
from .updates import Target

HEALTH_RIGHTS = Rule("health_rights", "The user may read all that the health checks need.")

HEALTH_CHECK_OPTIONS: Json = {
    "target_version": {"type": "raw"},
    "alerts": {"type": "str", "choices": list(WAYS), "default": "auto"},
    "end_of_life": {"type": "dict"},
    "rotated_certificates": {"type": "bool", "default": False},
}
_FACTS = ("version", "channel", "upgrading", "updates", "end_of_life", "health", "target_version", "blockers")
_ASKING_THE_PROVIDER = (support.END_OF_LIFE, support.FULL_SUPPORT)
# An upgrade cures the first. It judges the others itself, for the release and the nodes that it concerns.
_NO_PRECONDITIONS = (
    *(support.END_OF_LIFE, updates.UPDATES_KNOWN, updates.TARGET_OFFERED),
    *(workloads.BUDGETS_ALLOW, upgrade.KUBELET_SKEW),
)

Looks = dict[Rule, Callable[[Inspected], list[Check]]]


class HealthCheckOptions(TypedDict):
    target_version: Any
    alerts: Way
    end_of_life: Json | None
    rotated_certificates: bool


def check_health(run: Run) -> tuple[Json, list[Check]]:
    if run.shared is None:
        # Several checks read the same objects.
        run = replace(run, shared={})
    options = run.options(HealthCheckOptions)
    wanted, own_dates = updates.read_target(options["target_version"]), support.read_dates(options["end_of_life"])
    provider = provider_of(run) if run.options(ClusterOptions)["provider"] else None
    if provider:
        provider.cluster  # noqa: B018 - a cluster that the provider does not show is an error, not a finding
    unread: Json = dict.fromkeys(_FACTS) | {"health": "unknown"}
    try:
        access = connect(run, provider) if provider else Access([], Kube(run, target_of(run)))
        if not access.kube:
            return unread, access.checks
        return _inspect(Inspected(access.kube, provider), options, wanted, own_dates)
    except ApiError as error:
        return unread, [CLUSTER_ACCESS.unreadable(error)]


def _inspect(
    cluster: Inspected, options: HealthCheckOptions, wanted: str | None, own_dates: dict[str, date]
) -> tuple[Json, list[Check]]:
    # Without ClusterVersion nothing can be judged, so a refusal here is the only finding.
    facts: Json = dict.fromkeys(_FACTS) | {
        "version": cluster.release,
        "channel": dig(cluster.cluster_version, "spec", "channel"),
        "upgrading": cluster.upgrading,
    }
    refused: dict[str, ApiError] = {}
    checks = _take(cluster, _health_looks(options, own_dates), refused)
    facts["health"] = worst([*(check.status for check in checks), "unknown" if refused else "pass"])
    with suppress(ApiError):
        if known := support.known_end(cluster.release, cluster.provider, own_dates):
            facts["end_of_life"] = known[0].isoformat()
    facts["updates"] = updates.offered(cluster)
    target = updates.resolve_target(cluster, wanted) if wanted else None
    checks += _take(cluster, _upgrade_looks(target), refused)
    if refused:
        checks.append(_rights_check(refused))
    if target:
        facts |= {"target_version": str(target), "blockers": upgrade.blockers(checks)}
        checks.append(upgrade.readiness(str(target), checks))
    return facts, distinct(checks)


def before_upgrade(cluster: Inspected, options: HealthCheckOptions, target: Target | None) -> list[Check]:
    """The checks as preconditions: each blocker fails. Without a target, they are only about the present state."""
    looks = _health_looks(options, {})
    if target:
        looks |= _upgrade_looks(target)
        looks[upgrade.UPGRADEABLE] = partial(upgrade.upgradeable, target=target, with_gates=False)
    refused: dict[str, ApiError] = {}
    checks = _take(cluster, {rule: look for rule, look in looks.items() if rule not in _NO_PRECONDITIONS}, refused)
    if refused:
        checks.append(_rights_check(refused))
    return [replace(check, status="fail") if upgrade.blockers([check]) else check for check in checks]


def failures(cluster: Inspected, options: HealthCheckOptions) -> list[Check]:
    """What is broken at present. An API that does not answer counts too."""
    looks = {rule: look for rule, look in _health_looks(options, {}).items() if rule not in _NO_PRECONDITIONS}
    checks = _take(cluster, looks, {})
    return [check for check in checks if check.status == "fail" or check.id == CLUSTER_ACCESS.id]


def _health_looks(options: HealthCheckOptions, own_dates: dict[str, date]) -> Looks:
    """A cause comes before what follows from it."""
    return {
        nodes.NODES_READY: nodes.readiness,
        nodes.NODE_PRESSURE: nodes.pressure,
        nodes.NODES_SCHEDULABLE: nodes.cordons,
        nodes.POOLS_UPDATED: nodes.machine_config_pools,
        nodes.MACHINES_RUNNING: nodes.machines,
        nodes.CSRS_ANSWERED: nodes.pending_csrs,
        operators.ETCD_MEMBERS: operators.etcd,
        operators.OPERATORS_AVAILABLE: operators.operators,
        release.RELEASE_APPLIED: release.applied,
        release.RELEASE_ACCEPTED: release.accepted,
        updates.UPDATES_KNOWN: updates.updates_known,
        support.END_OF_LIFE: partial(support.end_of_life, own_dates=own_dates),
        support.FULL_SUPPORT: support.limited_support,
        certificates.CERTIFICATES_VALID: partial(certificates.certificates, rotated=options["rotated_certificates"]),
        extensions.WEBHOOKS_ANSWER: extensions.webhooks,
        extensions.API_SERVICES: extensions.api_services,
        olm.OLM_OPERATORS: olm.olm_operators,
        workloads.PLATFORM_PODS: workloads.platform_pods,
        workloads.BUDGETS_ALLOW: workloads.budgets,
        workloads.CLAIMS_BOUND: workloads.claims,
        alerts.ALERTS: partial(alerts.alerts, way=options["alerts"]),
    }


def _upgrade_looks(target: Target | None) -> Looks:
    looks: Looks = {
        upgrade.UPGRADEABLE: partial(upgrade.upgradeable, target=target),
        upgrade.REMOVED_APIS: partial(upgrade.removed_apis, target=target),
    }
    if target:
        looks[updates.TARGET_OFFERED] = partial(updates.target_offered, target=target)
        looks[upgrade.KUBELET_SKEW] = partial(upgrade.kubelet_skew, target=target)
        looks[upgrade.OLM_COMPATIBLE] = partial(upgrade.olm_max_version, target=target)
        looks[upgrade.NO_ROLLOUT] = upgrade.no_rollout
    return looks


def _take(cluster: Inspected, looks: Looks, refused: dict[str, ApiError]) -> list[Check]:
    """What RBAC refuses goes into `refused`. If the API stops answering, the checks that were made are kept."""
    checks = []
    for rule, look in looks.items():
        try:
            checks += look(cluster)
        except ApiError as error:
            if error.code == "Forbidden":
                refused[rule.id] = error
            elif error.code in ("unreachable", "Unauthorized") and rule not in _ASKING_THE_PROVIDER:
                return [*checks, CLUSTER_ACCESS.unreadable(error)]
            else:
                checks.append(rule.unreadable(error))
    return checks


def _rights_check(refused: dict[str, ApiError]) -> Check:
    return HEALTH_RIGHTS.unknown(
        f"The user lacks the RBAC rights for {count(len(refused), 'check')}: {listing(refused, 30)}.",
        "Apply the collection's examples/rbac/cluster.yml, and bind the ClusterRole runbook-audit to the user.",
        objects=list(refused),
        refused=list(dict.fromkeys(error.cause.partition(" at http")[0] for error in refused.values())),
    )
