# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""From what the user wrote to settings: a version that is named by a word, and the marks of a Kata pool."""

from __future__ import annotations

from dataclasses import replace

from .._clients.kube import CLUSTER_VERSIONS
from .._core.dicts import dig
from .._core.errors import InputError, RunbookError
from .._core.text import listing
from .._core.versions import Version
from .._kube_objects import kata
from .._kube_objects.taints import taint_text
from .._providers.model import Pool
from .._providers.settings import Settings
from . import preflight
from .cluster_state import ClusterState
from .spec import CONTROL_PLANE, LATEST_PATCH, PoolSpec


def resolved(cluster_state: ClusterState, request: PoolSpec) -> PoolSpec:
    provider = cluster_state.provider
    if not request.present:
        return request
    if lacking := sorted(request.wanted.keys() - set(provider.traits.settings)):
        raise InputError(f"Pool {request.name}: {provider.traits.title} has no {listing(lacking)}", "Leave that out.")
    model = cluster_state.pool(request.name) or cluster_state.pool(request.replaces)
    current = model.settings if model else {}
    wanted = with_kata(provider.normalize(request.wanted), current, request.kata)
    word = wanted.get("version") or ""
    if word in (LATEST_PATCH, CONTROL_PLANE):
        chosen = cluster_state.run.approved_value("nodepool", request.name, "version")
        wanted["version"] = chosen or _release(cluster_state, word, current | wanted, model)
    return replace(request, wanted=wanted)


def with_kata(wanted: Settings, current: Settings, asked: bool | None) -> Settings:
    """Kata's label and taint come beside the pool's own, and stay until `kata` is false."""
    has = kata.LABEL in current.get("labels", {})
    if asked is None and not has:
        return wanted.copy()
    labels = {key: value for key, value in (current | wanted).get("labels", {}).items() if key != kata.LABEL}
    taints = [each for each in (current | wanted).get("taints", []) if taint_text(each) != taint_text(kata.SOFT_TAINT)]
    if asked is False:
        return wanted | {"labels": labels, "taints": taints} if has else wanted.copy()
    marked = wanted.copy()
    if asked or "labels" in wanted:
        marked["labels"] = dict(sorted((labels | {kata.LABEL: "true"}).items()))
    if asked or "taints" in wanted:
        marked["taints"] = [*taints, kata.SOFT_TAINT]
    return marked


def _release(cluster_state: ClusterState, word: str, settings: Settings, model: Pool | None) -> str:
    """Never one before the pool's own."""
    provider = cluster_state.provider
    current: str | None = model.settings.get("version") if model else None
    if word == CONTROL_PLANE:
        return max(filter(None, [current, _control_plane(cluster_state)]), key=Version.of)
    if cluster_state.run.approved is not None and current:
        # The approved plan had no upgrade for this pool, whatever has been released since.
        return current
    start = current or preflight.default_version(provider, cluster_state.pools, settings) or ""
    later = [
        each
        for each in provider.upgrade_targets(settings | {"version": start}, model.name if model else None)
        if Version.of(each).series == Version.of(start).series and not preflight.ahead(each, provider)
    ]
    return max([start, *later], key=Version.of)


def _control_plane(cluster_state: ClusterState) -> str:
    """ARO HCP tells only the minor version. The cluster itself knows the rest."""
    stated = cluster_state.provider.cluster.version
    if stated.count(".") >= 2:
        return stated
    kube = cluster_state.kube
    inside = kube and dig(kube.get(CLUSTER_VERSIONS, "version"), "status", "desired", "version")
    if not inside:
        raise RunbookError(
            f"{cluster_state.provider.title} does not say which {stated} release the control plane runs, "
            "and the cluster could not be asked",
            "Give a kubeconfig that works, or give the version by its number.",
        )
    return str(inside)
