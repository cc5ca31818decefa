# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Installing Kata: the operator, a KataConfig, and then for each node the install, a test pod and the taint."""

from __future__ import annotations

import time
from collections.abc import Iterator

from .._clients.kube import EVENTS, NODES, Kube
from .._clients.kube_watch import Watched
from .._clusters.additional_pull_secret import Merge, merge_change
from .._clusters.kata_operator import NAMESPACE, PACKAGE, SUBSCRIPTIONS, has_operator
from .._clusters.kata_pull_secret import given_entries, new_cluster_check
from .._core.checks import Check
from .._core.dicts import Json, condition, dig
from .._core.errors import ApiError, RunbookError
from .._core.plan import Change, Kind, Plan
from .._core.run import Run
from .._core.text import count, listing, show
from .._core.wait import Polled, Waiting, until
from .._kube_objects import kata
from .._kube_objects.forecast import planned_nodes
from .._kube_objects.nodes import annotations_of, is_ready, labels_of, name_of, taints_of, uid_of
from .._kube_objects.taints import taint_text
from . import objects, olm, preflight
from .install_state import (
    KataState,
    SandboxedContainersOptions,
    admit,
    is_installed,
    release,
    release_change,
    selector_of,
)
from .objects import PROVEN, STATE_LABEL, Part

# A pod's sandbox may fail once or twice while the runtime starts.
SANDBOX_FAILURES = 3
PROBE_SECONDS = 600


def plan_install(run: Run, kata_state: KataState) -> Plan:
    given = given_entries(run, "pull_secret")
    if run.planned_cluster:
        return _plan_for_new_cluster(run, kata_state, given)
    merge, findings = _plan_merge(run, kata_state, given)
    install = _Install(run, kata_state, merge)
    changes = list(install.changes())
    checks = [*preflight.for_install(kata_state, install.future, install.catalog, given), *findings]
    if changes:
        checks.append(preflight.rights(kata_state, "create", merge.rights() if merge else []))
    return Plan(checks, changes, _result(kata_state.selected(kata_state.nodes)), install.apply)


def _plan_for_new_cluster(run: Run, kata_state: KataState, given: Json) -> Plan:
    install = _Install(run, kata_state, None)
    checks = list(preflight.node_checks(kata_state, install.future))
    if install.catalog == objects.DEFAULT_CATALOG:
        checks.append(new_cluster_check(run, given, "pull_secret"))
    return Plan(checks, list(filter(None, [merge_change(run, given), *install.changes()])), _result([]), install.apply)


def _plan_merge(run: Run, kata_state: KataState, given: Json) -> tuple[Merge | None, list[Check]]:
    if not given:
        return None, []
    try:
        merge = Merge(run, kata_state.kube, given)
    except ApiError as error:
        if error.status != 403:
            raise
        # It stops a change, but not an audit, whose account is not to read Secrets.
        return None, [preflight.KATA_RIGHTS.unreadable(error)]
    return merge, merge.checks()


def _result(nodes: list[Json]) -> Json:
    rows = [
        {
            "name": name_of(node),
            "installed": is_installed(node),
            "proven": PROVEN in annotations_of(node),
            "isolated": taint_text(kata.HARD_TAINT) in map(taint_text, taints_of(node)),
        }
        for node in sorted(nodes, key=name_of)
    ]
    return {"kata_nodes": rows, "runtime_class": objects.ISOLATED_CLASS}


def _future_nodes(run: Run) -> list[Json]:
    """In check mode: those that earlier tasks would have added, relabelled or replaced."""
    changed = run.planned(Kind.NODEPOOL, "create", "update", "upgrade")
    anew = {each["name"] for each in changed if {"version", "labels"} & set(each.get("after") or {})}
    pools = run.options(SandboxedContainersOptions)["planned_nodepools"] if run.check_mode else []
    return planned_nodes([pool | ({"ready_nodes": 0} if pool.get("name") in anew else {}) for pool in pools])


class _Install:
    def __init__(self, run: Run, kata_state: KataState, merge: Merge | None) -> None:
        self._merge = merge
        self._run, self._kata_state = run, kata_state
        self._options = options = run.options(SandboxedContainersOptions)
        self._isolate = options["isolate"]
        self.future, self.catalog = _future_nodes(run), options["catalog_source"].strip()
        parts = [
            (kata_state.namespace, objects.namespace()),
            (kata_state.group, objects.operator_group()),
            (kata_state.config or dig(kata_state.gates, "data", objects.MODE_KEY), objects.feature_gates()),
            (not kata_state.subscribes, objects.subscription(options["channel"].strip(), self.catalog)),
        ]
        self._operator = [part for live, part in parts if not live]
        self._config = objects.kata_config(kata_state.selector)
        selected = set(map(name_of, kata_state.selected(kata_state.nodes)))
        # Our taint would keep the installer off a node that needs it again, and other pods off one that has left.
        self._stale = [
            node
            for node in kata_state.nodes
            if release(node) and not (name_of(node) in selected and is_installed(node))
        ]

    @property
    def _kube(self) -> Kube:
        return self._kata_state.kube

    def changes(self) -> Iterator[Change]:
        kata_state, selected = self._kata_state, self._kata_state.selected(self._kata_state.nodes)
        yield from map(release_change, self._stale)
        if self._merge and self._merge.change:
            yield self._merge.change
        yield from map(self._created, self._operator)
        if change := self._config_change():
            yield change
        if not kata_state.isolated_class:
            yield self._created(objects.isolated_class(None))
        if kata_state.selected(self.future) or any(
            admit(node, self._isolate) or node in self._stale for node in selected
        ):
            yield self._admission()

    def apply(self) -> Json:
        run, kata_state = self._run, self._kata_state
        if not any(self.changes()):
            return _result(kata_state.selected(kata_state.nodes))
        for node in self._stale:
            self._kube.update(NODES, name_of(node), release)
            run.record_change(release_change(node))
        nodes = Watched(self._kube, NODES, kata_state.snapshot)
        waiter = run.waiter()
        waiter.finish({"kata": self._install(nodes)})
        pending = [node for node in kata_state.selected(self._kube.items(NODES)) if admit(node, self._isolate)]
        waiter.finish({name_of(node): self._admit(node) for node in pending})
        return _result(kata_state.selected(self._kube.items(NODES)))

    def _created(self, part: Part) -> Change:
        shown = {"Subscription": part.body.get("spec"), "ConfigMap": part.body.get("data")}.get(part.kind)
        action = "retry" if part.kind == "Subscription" and self._kata_state.subscription else "create"
        return Change(action, part.kind.lower(), part.name, None, shown or {})

    def _config_change(self) -> Change | None:
        live, wanted = self._kata_state.config, {"node_selector": self._kata_state.selector}
        if not live:
            return Change("create", "kataconfig", self._config.name, None, wanted)
        if selector_of(live) == {"matchLabels": self._kata_state.selector}:
            return None
        return Change(
            "update", "kataconfig", name_of(live), {"node_selector": selector_of(live).get("matchLabels")}, wanted
        )

    def _admission(self) -> Change:
        """One for all nodes, whose names a plan cannot know."""
        taint = taint_text(kata.HARD_TAINT) if self._isolate else None
        return Change("prove", "kata nodes", show(self._kata_state.selector), None, {"taint": taint})

    def _make(self, part: Part) -> None:
        def wanted(live: Json | None) -> Json:
            if live and "data" in part.body:
                return live | {"data": (live.get("data") or {}) | part.body["data"]}
            return live or part.document

        self._kube.converge(part.resource, part.name, wanted)

    def _install(self, nodes: Watched) -> Waiting[str]:
        if self._merge:
            self._merge.write()
            if not has_operator(self._kata_state.subscription):
                yield from self._merge.spread()
        for part in self._operator:
            if part.kind == "Subscription" and self._kata_state.subscription:
                self._unsubscribe(name_of(self._kata_state.subscription))
            self._make(part)
            self._run.record_change(self._created(part))
        if change := self._config_change():
            name = name_of(self._kata_state.subscription) if self._kata_state.subscription else PACKAGE
            yield from until(Polled(lambda: olm.operator_pending(self._kube, name)))
            # Its webhook answers a moment after its pod is Ready.
            yield from until(Polled(lambda: self._configure(change)))
        status = Polled(self._config_pending)
        yield from until(lambda: _nodes_pending(self._kata_state.selected(nodes())) or status())
        if not self._kata_state.isolated_class:
            part = objects.isolated_class(self._kube.get(objects.RUNTIME_CLASSES, "kata"))
            self._make(part)
            self._run.record_change(self._created(part))
        return "installed"

    def _unsubscribe(self, name: str) -> None:
        group = self._kata_state.group
        if group and objects.is_ours(group) and not objects.UNPACK_RETRY.keys() <= annotations_of(group).keys():
            self._kube.update(
                objects.GROUPS, name_of(group), lambda _: {"metadata": {"annotations": objects.UNPACK_RETRY}}
            )
        self._kube.converge(SUBSCRIPTIONS, name, lambda live: None if olm.has_failed(live) else live)

    def _configure(self, change: Change) -> None:
        def wanted(live: Json | None) -> Json:
            selector = {"kataConfigPoolSelector": {"matchLabels": self._kata_state.selector}}
            return live | {"spec": live["spec"] | selector} if live else self._config.document

        self._kube.converge(objects.CONFIGS, change.name, wanted)
        self._run.record_change(change)

    def _config_pending(self) -> str | None:
        config = next(iter(self._kube.items(objects.CONFIGS)), {})
        if (progress := condition(config, "InProgress")).get("status") != "False":
            return f"the KataConfig is in progress ({progress.get('reason') or 'not begun'})"
        return None if self._kube.get(objects.RUNTIME_CLASSES, "kata") else "no RuntimeClass kata yet"

    def _admit(self, node: Json) -> Waiting[str]:
        """The mark comes last, so that a node whose test was interrupted is tested again."""
        if PROVEN not in annotations_of(node):
            probe = objects.probe(node, (self._options["probe_image"] or "").strip() or self._installer_image())
            self._make(probe)
            deadline = time.monotonic() + PROBE_SECONDS
            try:
                yield from until(Polled(lambda: self._probe_pending(node, deadline)))
            finally:
                self._kube.converge(probe.resource, probe.name, lambda _: None)
        self._kube.update(NODES, name_of(node), lambda live: admit(live, self._isolate))
        self._run.record_change(self._admission())
        return "a Kata pod ran"

    def _installer_image(self) -> str:
        """It is on the node already, so the test needs no registry."""
        if not (installer := self._kube.get(objects.OWN_DAEMON_SETS, objects.INSTALLER)):
            raise RunbookError(f"There is no DaemonSet {objects.INSTALLER} to take an image from", "Give probe_image.")
        return str(installer["spec"]["template"]["spec"]["containers"][0]["image"])

    def _probe_pending(self, node: Json, deadline: float) -> str | None:
        pod = self._kube.get(objects.OWN_PODS, objects.probe_name(node))
        if not pod:
            raise RunbookError(f"Something deleted the test pod on {name_of(node)}", "Run again.", code="conflict")
        if dig(pod, "status", "phase") in ("Running", "Succeeded"):
            return None
        events = self._kube.items(
            EVENTS.within(NAMESPACE), fieldSelector=f"involvedObject.uid={uid_of(pod)},type=Warning"
        )
        failures = sum(each.get("count", 1) for each in events if each["reason"] == "FailedCreatePodSandBox")
        said = (events[-1]["message"] if events else dig(pod, "status", "message")) or "no reason given"
        if failures >= SANDBOX_FAILURES or time.monotonic() > deadline or dig(pod, "status", "phase") == "Failed":
            raise RunbookError(
                f"Kata is installed on {name_of(node)}, but its test pod does not start: {said}",
                "A sandbox fails when the VM has no /dev/kvm: use a size with nested virtualisation. "
                "If the image is at fault, give probe_image.",
                code="probe_failed",
            )
        return "starting a Kata pod"


def _nodes_pending(nodes: list[Json]) -> str | None:
    behind = [
        f"{name_of(node)} {labels_of(node).get(STATE_LABEL, 'not begun') if is_ready(node) else 'not Ready'}"
        for node in sorted(nodes, key=name_of)
        if not is_installed(node)
    ]
    return f"on {len(nodes) - len(behind)} of {count(len(nodes), 'node')} ({listing(behind, 3)})" if behind else None
