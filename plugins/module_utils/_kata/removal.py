# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Removing what we installed, in the reverse order: the taints first, as the uninstaller tolerates none either."""

from __future__ import annotations

from .._clients.kube import NAMESPACES, NODES, Resource
from .._clusters.kata_operator import SUBSCRIPTIONS
from .._core.dicts import Json, condition, dig
from .._core.plan import Change, Plan
from .._core.run import Run
from .._core.text import listing
from .._core.wait import Polled, Waiting, until
from .._kube_objects.nodes import labels_of, name_of
from . import objects, preflight
from .install_state import KataState, release, release_change
from .objects import is_ours


def plan_removal(run: Run, kata_state: KataState) -> Plan:
    kube, marked = kata_state.kube, [node for node in kata_state.nodes if release(node)]
    candidates = [(objects.RUNTIME_CLASSES, kata_state.isolated_class), (objects.CONFIGS, kata_state.config)]
    versions: list[Json] = []
    if is_ours(kata_state.config) or not kata_state.config:
        versions = [
            each for each in kata_state.operator_versions() if is_ours(kata_state.subscription) or is_ours(each)
        ]
        candidates += [(SUBSCRIPTIONS, kata_state.subscription)]
        candidates += [
            (objects.VERSIONS, {"metadata": each["metadata"] | {"labels": objects.OWNER}}) for each in versions
        ]
        if is_ours(kata_state.subscription) or not kata_state.subscription:
            candidates += [
                (objects.GATES, kata_state.gates),
                (objects.GROUPS, kata_state.group),
                (NAMESPACES, kata_state.namespace),
            ]
    to_delete = [(resource, name_of(found)) for resource, found in candidates if found and is_ours(found)]
    releases = list(map(release_change, marked))
    changes = releases + [_deletion(*each) for each in to_delete]

    def remove() -> Waiting[str]:
        for change in releases:
            kube.update(NODES, change.name, release)
            run.record_change(change)
        # Once the Subscription is gone, only this shows a second run that the operator was ours.
        for name in (name_of(each) for each in versions if not is_ours(each)):
            kube.update(objects.VERSIONS, name, lambda _: {"metadata": {"labels": objects.OWNER}})
        for resource, name in to_delete:
            kube.converge(resource, name, lambda live: live if dig(live, "metadata", "deletionTimestamp") else None)
            run.record_change(_deletion(resource, name))
            yield from until(Polled(lambda resource=resource, name=name: _left(kata_state, resource, name)))  # type: ignore[misc]
        return "removed"

    result: Json = {"kata_nodes": [], "runtime_class": None}

    def apply() -> Json:
        run.waiter().finish({"kata": remove()})
        return result

    checks = list(preflight.for_removal(kata_state))
    if changes:
        checks.append(preflight.rights(kata_state, "delete"))
    return Plan(checks, changes, result, apply)


def _deletion(resource: Resource, name: str) -> Change:
    kind = resource.plural.removesuffix("es" if resource.plural.endswith("sses") else "s")
    return Change("delete", kind, name, {}, None)


def _left(kata_state: KataState, resource: Resource, name: str) -> str | None:
    if not (live := kata_state.kube.get(resource, name)):
        return None
    if resource != objects.CONFIGS:
        return f"waiting for the end of {resource.describe(name)}"
    nodes = kata_state.kube.items(NODES, labelSelector=f"{objects.STATE_LABEL},{objects.STATE_LABEL}!=uninstalled")
    states = listing((f"{name_of(node)} {labels_of(node)[objects.STATE_LABEL]}" for node in nodes), 3)
    return f"{condition(live, 'InProgress').get('reason') or 'uninstalling'} ({states})"
