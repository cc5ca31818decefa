# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Waiting until a hosted cluster is really there: its Private Link, its control plane and its nodes."""

from __future__ import annotations

from collections.abc import Collection

from ..._clients.management import NODE_POOLS, Hosted
from ..._core.dicts import Json, condition, dig
from ..._core.errors import RunbookError
from ..._core.run import Run
from ..._core.wait import Waiter, Waiting, until
from ..._kube_objects.nodes import name_of
from ..._providers.hypershift.refusals import (
    Patience,
    Refusal,
    cluster_refusal,
    is_paused,
    pool_complaints,
    pool_refusal,
)
from ..._providers.hypershift.releases import Releases
from ..._providers.hypershift.wire import AzureCluster, current_condition, has_nodes, is_available
from ..private_link import conditions
from ..private_link.follow import Follower
from . import release


class Readiness:
    """`live` and `pools` are as they were before this run. The nodes of the pools in `awaited` are waited for."""

    def __init__(self, run: Run, hosted: Hosted, live: Json, pools: list[Json], awaited: Collection[str]) -> None:
        self._run, self._hosted, self._live, self._pools, self._awaited = run, hosted, live, pools, awaited
        self._subject = f"Hosted cluster {hosted}"
        before = {_subject_of(pool): pool_refusal(pool) for pool in pools}
        self._patience = Patience(before | {self._subject: cluster_refusal(live) if live else None})

    def is_over(self) -> bool:
        cluster = self._live
        if self._refusal(cluster) or _unavailable(cluster, self._pools) or self._short(self._pools):
            return False
        if AzureCluster.of(cluster).topology == "Public":
            return True
        return not any(map(conditions.awaited, conditions.by_name(cluster, self._hosted.link_services()).values()))

    def wait(self, waiter: Waiter) -> None:
        follower = Follower(self._run, self._hosted)

        def pools() -> list[Json]:
            return self._hosted.own(follower.view.items(NODE_POOLS.within(self._hosted.namespace)))

        def control_plane() -> Waiting[str]:
            yield from until(lambda: _unavailable(follower.cluster(), pools()))
            return "Available"

        def nodes() -> Waiting[str]:
            yield from until(lambda: self._missing_nodes(pools()))
            return "all there"

        if AzureCluster.of(follower.cluster()).topology != "Public":
            try:
                waiter.finish({"Private Link": self._unless_refused(follower, follower.private_link())})
            except RunbookError as error:
                unexplained = error.code == "timeout" and not self._refusal(follower.cluster())
                raise follower.explain(error) if unexplained else error from None
        waiter.finish({"control plane": self._unless_refused(follower, control_plane())})
        waiter.finish({"nodes": self._unless_refused(follower, nodes())})

    def _unless_refused(self, follower: Follower, procedure: Waiting[str]) -> Waiting[str]:
        """A procedure that stands still while the operator refuses the cluster, and says why."""

        def refused() -> str | None:
            refusal = self._refusal(follower.cluster())
            self._stop_if_final(self._subject, refusal)
            return refusal.cause if refusal else None

        while True:
            yield from until(refused)
            try:
                yield next(procedure)
            except StopIteration as end:
                return str(end.value)

    def _refusal(self, cluster: Json) -> Refusal | None:
        if refusal := cluster_refusal(cluster):
            return refusal
        releases = Releases(cluster)
        if is_paused(cluster) and not _runs_its_release(cluster):
            cause = f"it is paused until {cluster['spec'].get('pausedUntil')}, so its release does not roll out"
            return Refusal(cause, "Remove spec.pausedUntil when the cluster may change.", external=False)
        # A digest shows its release only now. An upgrade may be the cure, and that of an earlier release takes a while.
        settled = current_condition(cluster, "Progressing").get("status") == "False"
        if releases.running and settled and AzureCluster.of(cluster).topology != "Public":
            check = release.private_check(releases.running)
            if check.status == "fail" and not self._run.overrides(check.id):
                return Refusal(check.summary, f"{check.remedy} Or destroy it, as it may be exposed.", external=False)
        return None

    def _short(self, pools: list[Json]) -> list[Json]:
        return [pool for pool in pools if name_of(pool) in self._awaited and len(set(_counts(pool))) > 1]

    def _missing_nodes(self, pools: list[Json]) -> str | None:
        states = []
        for pool in self._short(pools):
            self._stop_if_final(_subject_of(pool), pool_refusal(pool))
            (have, wanted), said = _counts(pool), pool_complaints(pool)
            states.append(f"{name_of(pool)} has {have}/{wanted}" + (f" ({said[0]})" if said else ""))
        return ", ".join(states) or None

    def _stop_if_final(self, subject: str, refusal: Refusal | None) -> None:
        if self._patience.has_run_out(subject, refusal) and refusal:
            raise RunbookError(f"{subject}: {refusal.cause}", refusal.remedy, code="operation_failed")


def _subject_of(pool: Json) -> str:
    return f"NodePool {name_of(pool)}"


def _runs_its_release(cluster: Json) -> bool:
    releases = Releases(cluster)
    return bool(releases.running) and releases.version_of(cluster["spec"]["release"]["image"]) == releases.running


def _unavailable(cluster: Json, pools: list[Json]) -> str | None:
    """Images are never compared: the status has the digest where the spec has a tag."""
    if not is_available(cluster):
        return f"not Available{_because(cluster, 'ReconciliationSucceeded', 'Available')}"
    if not (progressing := current_condition(cluster, "Progressing")):
        return "the operator has not seen the change yet"
    releases, image = Releases(cluster), cluster["spec"]["release"]["image"]
    target = releases.version_of(image) or image
    if progressing["status"] == "True":
        return f"upgrading to {target} on the management cluster{_because(cluster, 'ReconciliationSucceeded')}"
    if is_paused(cluster) or not releases.upgrading(has_nodes=has_nodes(pools)):
        return None
    working = condition(cluster, "ClusterVersionProgressing").get("message")
    reason = _because(cluster, "ClusterVersionSucceeding") or (f" ({working})" if working else "")
    return f"upgrading to {target}{reason}"


def _because(cluster: Json, *kinds: str) -> str:
    """The messages of those conditions that are False, in brackets."""
    failed = [found for kind in kinds if (found := condition(cluster, kind)).get("status") == "False"]
    said = "; ".join(filter(None, (each.get("message") for each in failed)))
    return f" ({said})" if said else ""


def _counts(pool: Json) -> tuple[int, int]:
    """The nodes that a pool has, and those that it is to have."""
    have, scaling = dig(pool, "status", "replicas") or 0, pool["spec"].get("autoScaling")
    return have, max(have, scaling.get("min", 0)) if scaling else pool["spec"].get("replicas", 0)
