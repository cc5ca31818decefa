# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `node_drain`."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Literal

from .._clients.kube import NODES
from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.errors import RunbookError
from .._core.plan import Change, Effect, Kind, Plan
from .._core.run import Run
from .._core.text import listing
from .._core.wait import Waiting, once_readable, until
from .._health.node_states import is_being_updated, is_cordoned
from .._kube_objects.eviction import tolerates_cordon
from .._kube_objects.nodes import is_ready, is_silent, name_of
from .._nodepools.drain_checks import drain_rights, pods_to_evict
from .._nodepools.health_gate import HEALTH_GATE, HealthOptions
from .choice import ChoiceOptions, chosen, refuse_all
from .cluster import NodeCluster
from .emptying import Emptying, cordon_change, drain_change, excused_while_away, own_uncordon

OWN_CORDON = Rule("own_cordon", "Each node that is to be uncordoned was cordoned by `node_drain` or `node_remove`.")
NODE_AT_REST = Rule("node_at_rest", "Each node that is to be drained reports, and is not being updated.")


class NodeDrainOptions(ChoiceOptions):
    state: Literal["cordoned", "drained", "schedulable"]
    maintenance: Json | None


def plan_drain(run: Run) -> Plan:
    cluster = NodeCluster(run)
    names, state = chosen(cluster), run.options(NodeDrainOptions)["state"]
    if state == "schedulable":
        return _returning(cluster, names)
    refuse_all(names, cluster.nodes)
    return _taking_out(cluster, names, drains=state == "drained")


def at_rest_checks(nodes: list[Json]) -> Iterator[Check]:
    if updating := [name_of(node) for node in nodes if is_being_updated(node) and not is_silent(node)]:
        yield NODE_AT_REST.failed(
            f"The Machine Config Operator is updating {listing(updating)}, and will restart and uncordon it.",
            "Run again when that has ended.",
        )


def _taking_out(cluster: NodeCluster, names: list[str], *, drains: bool) -> Plan:
    run, record = cluster.run, cluster.record
    emptying = Emptying(cluster, names, disks_go=False, comes_back=True)
    to_drain = [name for name in names if drains and _needs_drain(cluster, name)]
    changes = [cordon_change(name) for name in names if not is_cordoned(cluster.nodes[name])]
    changes += map(drain_change, to_drain)
    unfinished = drains and any(record.stage(name) not in (None, "drained") for name in names)

    def guard(_changes: list[Change]) -> Iterator[Check]:
        nodes = [cluster.nodes[name] for name in to_drain]
        yield from at_rest_checks(nodes)
        if silent := [name_of(node) for node in nodes if is_silent(node) and pods_to_evict(cluster.pods, [node])]:
            yield NODE_AT_REST.failed(
                f"{listing(silent)} does not report, so its pods cannot be stopped, and may still be running.",
                "Bring it back first, or remove it with node_remove, which proves that it is off.",
            )
        yield from emptying.guard()

    def apply() -> Json:
        if changes:
            record.note(names, "cordoned", cluster.gate.baseline)
            emptying.cordon()
        if to_drain or unfinished:
            for name in to_drain:
                run.record_change(drain_change(name))
            run.waiter().finish({listing(names): emptying.drain()})
            record.note(names, "drained")
        return {"nodes": names}

    checks = preconditions(cluster, names) if changes or unfinished else []
    return Plan(checks, changes, {"nodes": names}, apply, {Effect.NODES_GO: guard}, exclusive=cluster.exclusive)


def _needs_drain(cluster: NodeCluster, name: str) -> bool:
    """A pod that tolerates the cordon may have come back since the drain."""
    node = cluster.nodes[name]
    if not is_cordoned(node):
        return True
    pods = pods_to_evict(cluster.pods, [node])
    return not all(map(tolerates_cordon, pods)) if cluster.record.stage(name) == "drained" else bool(pods)


def preconditions(cluster: NodeCluster, names: list[str]) -> list[Check]:
    rights = drain_rights(cluster.kube, cluster.record, [cluster.nodes[name] for name in names])
    return [rights, *cluster.lease_checks, HEALTH_GATE.read(cluster.gate.check)]


def _returning(cluster: NodeCluster, names: list[str]) -> Plan:
    run, record = cluster.run, cluster.record
    planned = {each["name"] for each in run.planned(Kind.NODE, "cordon")}
    ours = [name for name in names if name in planned or own_uncordon(cluster.nodes[name])]
    theirs = [name for name in names if name not in ours and is_cordoned(cluster.nodes[name])]
    maintenance = run.options(NodeDrainOptions)["maintenance"]
    out = [name for name in names if maintenance or name in ours or record.stage(name)]
    checks = preconditions(cluster, out) if out else []
    if theirs:
        checks.append(
            OWN_CORDON.warned(
                f"Somebody else has cordoned {listing(theirs)}, so it stays cordoned.",
                "Ask them, and then run 'oc adm uncordon'. A pool's replacement is taken back with undo.",
            )
        )

    def bring_back() -> Waiting[str]:
        record.note(out, "returning", cluster.gate.baseline)
        yield from _steadily_ready(cluster, out)
        for name in ours:
            if cluster.kube.update(NODES, name, own_uncordon):
                run.record_change(_uncordon_change(name))
        known = record.unhealthy_before(out)
        if theirs or record.out.keys() - set(out):
            known = yield from once_readable(lambda: excused_while_away(cluster, out))
        gate = yield from cluster.gate.passing(known, f"uncordoning {listing(out)}", "")
        return f"back in service, {gate}"

    def apply() -> Json:
        if out:
            run.waiter().finish({listing(out): bring_back()})
        if maintenance:
            record.note_maintained(maintenance, names)
        if out:
            record.end(out)
        return {"nodes": names}

    return Plan(checks, list(map(_uncordon_change, ours)), {"nodes": names}, apply)


def _steadily_ready(cluster: NodeCluster, names: list[str]) -> Waiting[None]:
    """A node that is restarting shows as Ready for up to 50 seconds more."""
    soak, since = cluster.run.options(HealthOptions)["soak_seconds"], time.monotonic()

    def pending() -> str | None:
        nonlocal since
        nodes = cluster.nodes_now()
        if gone := [name for name in names if name not in nodes]:
            raise RunbookError(f"Node {listing(gone)} has been deleted", "Run again without it.")
        if unready := [name for name in names if not is_ready(nodes[name]) or is_being_updated(nodes[name])]:
            since = time.monotonic()
            return f"waiting for {listing(unready)} to be Ready"
        return f"seeing that it stays Ready for {soak}s" if time.monotonic() - since < soak else None

    yield from until(pending)


def _uncordon_change(name: str) -> Change:
    return Change("uncordon", Kind.NODE, name, {"cordoned": True}, {"cordoned": False})
