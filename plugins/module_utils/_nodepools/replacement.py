# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Replacing pools: once their heirs are Ready, see that the pods fit, drain, pass the health gate, delete."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from .._clients.kube import NODES, Kube
from .._clients.kube_watch import View
from .._core.checks import Check, Rule
from .._core.data import Json, count, listing
from .._core.errors import ApiError, InputError, RunbookError
from .._core.plan import Change
from .._core.wait import Polled, Waiting, once_readable, within
from .._providers.model import Pool, Step
from .._scheduling.nodes import name_of
from .._scheduling.workloads import workload_of
from . import tenants
from .drain import Drain, uncordon
from .fitting import PODS_FIT, Fit, future_nodes, without
from .gate import ailment_name
from .hindrances import hold_checks
from .losses import loss_checks
from .planner import change_of
from .request import Request
from .rollout import Rollout
from .site import Site

REPLACED_POOL = Rule("replaced_pool", "The pool that `replaces` names is the one that was meant, and can be drained.")


def refuse_conflicts(requests: list[Request]) -> None:
    wanted = {request.key for request in requests if request.present}
    for request in requests:
        if request.present and (request.replaces or "").lower() in wanted:
            raise InputError(
                f"Pool {request.name} replaces {request.replaces}, which is listed too, and so would be made again",
                f"Take {request.replaces} out of the list or, if it is to stay, take out replaces.",
            )


def reversed_requests(site: Site, requests: list[Request], owner: str) -> tuple[list[Request], list[Check]]:
    """To undo a replacement is to let the old pool replace the new one."""
    heirs = [request for request in requests if request.present and request.replaces]
    restored = {str(request.replaces).lower() for request in heirs}
    result = [request for request in requests if request not in heirs and request.key not in restored]
    checks = []
    for heir in heirs:
        old, new = site.pool(heir.replaces), site.pool(heir.name)
        if not old or old.state == "deleting" or (new and heir.key in site.record.content.get("settled", {})):
            summary = f"The replacement of {heir.replaces} by {heir.name} is over, and cannot be undone."
            checks.append(REPLACED_POOL.warned(summary, f"To go back, list a pool that replaces {heir.name}."))
            result += [Request(new.name, {})] if new else []
        elif new and new.owner != (heir.owner or owner):
            summary = f"{new.name} was not created by owner '{heir.owner or owner}', so it stays."
            checks.append(REPLACED_POOL.warned(summary, "To delete it, list it with state: absent."))
            result += [Request(new.name, {}), Request(old.name, {})]
        else:
            result.append(Request(old.name, {}, replaces=new.name if new else None))
    return result, checks


@dataclass(frozen=True)
class Succession:
    heir: Request
    old: Pool | None


class Replacement:
    """All of a list's replacements are one drain, so that no pod moves to a node that is about to go."""

    def __init__(self, site: Site, requests: list[Request], *, settles: bool) -> None:
        self._site, self._settles = site, settles
        self._open: list[Succession] = []
        self._findings: list[Check] = []
        # The pods that can be scheduled only once the old nodes are gone.
        self._held_back: list[Json] = []
        for request in (each for each in requests if each.present and each.replaces):
            old = site.pool(request.replaces)
            settled = site.record.content.get("settled", {}).get(request.key) == str(request.replaces).lower()
            if not (settled and site.pool(request.name)):
                self._open.append(Succession(request, old))
            elif old:
                self._findings.append(
                    REPLACED_POOL.warned(
                        f"{request.name} has replaced {old.name} already. The pool of that name is another, and stays.",
                        f"Take replaces out of {request.name}.",
                    )
                )
        self.old = list({each.old.key: each.old for each in self._open if each.old}.values())
        # A pool that is listed again, after a drain that was left unfinished.
        listed = {each.key for each in requests if each.present}
        self._reopened = [
            pool for pool in site.pools if pool.key in listed and any(map(uncordon, pool.own(site.nodes)))
        ]

    @property
    def deletions(self) -> list[Step]:
        return [Step("delete", pool.name, pool) for pool in self.old]

    @property
    def drains(self) -> bool:
        return any(pool.state != "deleting" for pool in self.old)

    @property
    def _to_settle(self) -> list[Request]:
        can = self._settles and self._site.kube and not self._site.record.error
        return [each.heir for each in self._open] if can else []

    def changes(self) -> list[Change]:
        return [
            *map(self._uncordon_change, self._reopened),
            *self._drain_changes(),
            *filter(None, map(change_of, self.deletions)),
            *map(_settle_change, self._to_settle),
        ]

    def checks(self, steps: list[Step]) -> Iterator[Check]:
        site = self._site
        yield from self._findings
        for heir in (each.heir for each in self._open if not each.old and not site.pool(each.heir.name)):
            yield REPLACED_POOL.warned(
                f"{heir.name} replaces {heir.replaces}, but there is no such pool.",
                f"Check that name. The pools are: {listing(pool.name for pool in site.pools)}.",
            )
        if self.drains and not site.kube:
            yield REPLACED_POOL.unknown(
                f"Without cluster access, {listing(pool.name for pool in self.old)} cannot be drained.",
                "Give kubeconfig (in roles: openshift_kubeconfig).",
            )
        if site.kube and self.changes():
            edited = [node for pool in self.old + self._reopened for node in pool.own(site.nodes)]
            yield tenants.drain_rights(site.kube, site.record, edited if self.drains or self._reopened else None)
        if site.kube and self.drains:
            try:
                leaving = self._leaving(site.nodes)
                moving = tenants.tenants(site.pods, leaving)
                yield from loss_checks(site.kube, moving, leaving, site.run.params, ours=True)
                yield from hold_checks(site.run, site.kube, moving, site.pods, ours=True)
                yield self._fit(site.kube, site.pods, site.nodes, steps, site.pools)
            except ApiError as error:
                yield PODS_FIT.unreadable(error)

    def begin(self) -> None:
        """Before any pool is changed."""
        site, names = self._site, {name for each in self._open if each.old for name in (each.heir.key, each.old.key)}
        for pool in self._reopened:
            for node in pool.own(site.nodes):
                site.require_kube().update(NODES, name_of(node), uncordon)
            site.run.made(self._uncordon_change(pool))
        if self.drains:
            site.record.edit(
                lambda record: {
                    "drain": record.get("drain") or {"ailing": site.gate.baseline},
                    "settled": {heir: old for heir, old in record.get("settled", {}).items() if heir not in names},
                }
            )

    def carry_out(self, rollout: Rollout, steps: list[Step]) -> None:
        site, names = self._site, listing(pool.name for pool in self.old)
        if self.drains:
            site.finish({names: self._empty(rollout, steps, names)})
        rollout.delete(self.deletions, wait=True)
        if self._held_back:
            recovery = site.gate.passing(self._ailing, f"deleting {names}", "", soak=False)
            site.finish({names: recovery})
        if self.old or self._reopened or self._to_settle:
            settled = {heir.key: str(heir.replaces).lower() for heir in self._to_settle}
            site.record.edit(lambda record: {"drain": None, "settled": record.get("settled", {}) | settled})
        for heir in self._to_settle:
            site.run.made(_settle_change(heir))

    def _empty(self, rollout: Rollout, steps: list[Step], names: str) -> Waiting[str]:
        site, kube = self._site, self._site.require_kube()
        if not site.run.overrides(PODS_FIT.id):
            yield from self._await_fit(rollout, steps, names)
        for change in self._drain_changes():
            site.run.made(change)

        def leaving() -> list[Json]:
            return self._leaving(rollout.nodes() or [])

        def staying() -> list[Json]:
            return without(rollout.nodes() or [], leaving())

        def fit(pods: list[Json]) -> Fit:
            return Fit(View(kube), pods, leaving(), self._ailing)

        drain = Drain(site.run, kube, leaving, lambda pods: fit(pods).excused(staying()))
        yield from drain.finish(_blocked)
        # The gate takes minutes, in which a node or a pod may come. So the last thing before the deletion is a look.
        gated = None
        while gated != len(drain.evicted):
            gated = len(drain.evicted)
            self._held_back = yield from once_readable(lambda: fit(drain.pods()).held_back(staying()))
            known = Counter(self._ailing) + Counter(ailment_name(workload_of(pod)) for pod in self._held_back)
            gate = yield from site.gate.passing(known, f"draining {names}", "No pool was deleted.")
            yield from drain.finish(_blocked)
        site.run.second_looks[PODS_FIT.id] = PODS_FIT.passed(f"The pods of {names} have moved to other nodes.")
        return f"drained ({count(gated, 'pod')} evicted), {gate}"

    def _await_fit(self, rollout: Rollout, steps: list[Step], names: str) -> Waiting[None]:
        """A new node gets some of its labels a while after it is Ready."""
        kube = self._site.require_kube()

        def misfit() -> str | None:
            check = self._fit(kube, tenants.all_pods(kube), rollout.nodes() or [], steps, rollout.pools())
            return check.sentence() if check.status == "fail" else None

        def error(state: str) -> RunbookError:
            return RunbookError(f"{names} was not drained. [{PODS_FIT.id}] {state}", code="preflight")

        yield from within(self._site.run.params["settle_timeout"], Polled(misfit), error)

    @property
    def _ailing(self) -> dict[str, int]:
        """What ailed when the replacement began."""
        return dict(self._site.record.content.get("drain", {}).get("ailing", {}))

    def _leaving(self, nodes: list[Json]) -> list[Json]:
        return [node for pool in self.old for node in pool.own(nodes)]

    def _fit(self, kube: Kube, pods: list[Json], nodes: list[Json], steps: list[Step], pools: list[Pool]) -> Check:
        """Pools that the list deletes later take no pod."""
        step_of, pool_of = {step.name.lower(): step for step in steps}, {pool.key: pool for pool in pools}
        future = []
        for each in self._open:
            if each.old and (step := step_of.get(each.heir.key)):
                own = pool_of[each.heir.key].own(nodes) if each.heir.key in pool_of else []
                future += future_nodes(step.name, step.after, own, each.old, each.old.own(nodes))
        doomed = [step.pool for step in steps if step.action == "delete" and step.pool]
        leaving = self._leaving(nodes)
        gone = leaving + [node for pool in doomed for node in pool.own(nodes)]
        # A node that we cordoned is opened again first.
        staying = [_reopened(node) for node in without(nodes, gone)]
        involved = {pool.key for pool in self.old + doomed} | {each.heir.key for each in self._open}
        reserve = {
            pool.name: future_nodes(pool.name, pool.settings, pool.own(nodes), self.old[0], self.old[0].own(nodes))
            for pool in pools
            if pool.settings.get("autoscaling") and pool.key not in involved
        }
        return Fit(View(kube), pods, leaving, self._ailing).check(staying + future, reserve)

    def _drain_changes(self) -> list[Change]:
        return [
            Change("drain", "nodepool", pool.name, {"nodes": sorted(map(name_of, pool.own(self._site.nodes)))}, None)
            for pool in self.old
            if pool.state != "deleting"
        ]

    def _uncordon_change(self, pool: Pool) -> Change:
        return Change("uncordon", "nodepool", pool.name, {"cordoned": True}, {"cordoned": False})


def _blocked(holds: str) -> RunbookError:
    return RunbookError(
        f"The drain is blocked: {holds}. No pool was deleted, and its nodes stay cordoned",
        "Remove the cause, such as a PodDisruptionBudget that allows no eviction, and run again. "
        "Or go back with undo (in roles: nodepool_replace_undo).",
        code="drain_blocked",
    )


def _reopened(node: Json) -> Json:
    if not uncordon(node):
        return node
    taints = [each for each in node["spec"].get("taints", []) if each["key"] != "node.kubernetes.io/unschedulable"]
    return node | {"spec": {"taints": taints}}


def _settle_change(heir: Request) -> Change:
    return Change("settle", "replacement", heir.name, None, {"replaces": heir.replaces})
