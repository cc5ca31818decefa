# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `node_join`."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property

from .._clients.kube import CSRS, MACHINE_CONFIG_POOLS, NODES, Kube
from .._clients.kube_rights import Right, rights_check
from .._clients.kube_tunnel import target_of
from .._clients.kube_watch import View
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError
from .._core.plan import Change, Kind, Plan
from .._core.run import Run
from .._core.text import listing, timestamp
from .._core.versions import Version
from .._core.wait import Waiting, until
from .._kube_objects.nodes import name_of
from .._kube_objects.taints import taint_text
from .csr import CLIENT, SERVING, Csr
from .host_options import HostOptions
from .host_state import HostStates, addresses_of, edit_record, record_name
from .hosts import Host, named, read_hosts
from .join_progress import SKEW, UNINITIALIZED, JoinProgress
from .joiner import OC, Joiner, node_image_command, oc_check
from .network import ClusterNetwork
from .settling import ONE_POOL, pool_checks

APPROVAL_RIGHTS = Rule("approval_rights", "The Kubernetes user may approve certificate requests.", about_caller=True)
SCHEDULABLE = Rule("schedulable", "No host that has joined is cordoned.")
NEW_SYSTEM = Rule("new_system", "No host is a removed node that has started from its old disk again.")

_REMEDIES = {
    "install": "Look at the host's console. To start it over, name it in boot_again.",
    "client_csr": "Approve a request that is right with 'oc adm certificate approve', or raise csr_window_minutes.",
    "serving_csr": "If the request names only what is the host's own, add that to its ips or dns_names.",
    "ready": "Look at the node's pods, first at those of the network.",
    "machine_config": "Look at its MachineConfigPool. A node that is down or cordoned uses up its maxUnavailable.",
    "cloud_provider": "Check that no other VM has its name. For bare metal on vSphere, set remove_cloud_taint.",
}
# A cloud controller removes its taint first, and then writes the Node's addresses.
_SECONDS_TO_SETTLE = 5
_INSTALL_FAILED = re.compile(r"updated status from \S+ to error\b")


class NodeJoinOptions(HostOptions):
    approve_csrs: bool
    monitor: bool
    csr_window_minutes: int
    remove_cloud_taint: bool
    except_hosts: list[str]


def plan_join(run: Run) -> Plan:
    options = run.options(NodeJoinOptions)
    hosts = read_hosts(options, need_macs=False)
    left_out = named(hosts, options["except_hosts"], "except_hosts")
    return _Join(run, [host for host in hosts if host.name not in left_out]).plan()


class _Join:
    def __init__(self, run: Run, hosts: list[Host]) -> None:
        self._run, self._kube = run, Kube(run, target_of(run))
        self._options = run.options(NodeJoinOptions)
        self._host_states = HostStates(self._kube, run.planned(Kind.NODE, "delete"))
        self._hosts = list(map(self._with_kept_marks, hosts))
        self._view = self._host_states.view
        self._parsed: dict[str, Csr] = {}
        self._approved: set[str] = set()
        self._monitor: Joiner | None = None
        self._heard: dict[str, str] = {}

    def plan(self) -> Plan:
        run, progress_of_hosts = self._run, list(map(self._join_progress, self._hosts))
        changes = [change for progress in progress_of_hosts for change in self._changes(progress)]
        coming = [each.host for each in progress_of_hosts if each.stage()[0] != "joined"]
        checks = [self._host_states.distinct(self._hosts), *self._checks(progress_of_hosts, changes)]
        checks += self._node_checks(progress_of_hosts, changes)
        watched = [host.node_ip for host in coming if host.node_ip and host.name not in self._host_states.nodes]
        monitored = self._options["monitor"] and run.waits and changes and watched
        if monitored and (oc := oc_check(run, Version(4, 17, 0))).status != "pass":
            checks.append(
                OC.warned(f"{oc.summary} So an install's progress and failed validations cannot be shown.", oc.remedy)
            )
            monitored = False

        def apply() -> Json:
            if not coming and not changes:
                self._forget_kept_marks()
                return self._result()
            self._view = View(self._kube, follow=True)
            with ExitStack() as stack:
                if monitored:
                    self._monitor = stack.enter_context(
                        node_image_command(run, self._kube, ["monitor", f"--ip-addresses={','.join(watched)}"], {})
                    )
                try:
                    run.waiter().finish({host.name: self._follow(host) for host in self._hosts})
                except RunbookError as error:
                    raise self._stopped(error) from None
            self._view = View(self._kube)
            self._forget_kept_marks()
            return self._result()

        return Plan(checks, changes, self._result(), apply)

    def _with_kept_marks(self, host: Host) -> Host:
        """Those of the node that it replaces. The host's own entry wins."""
        if not (kept := dig(self._host_states.records, host.name, "kept")):
            return host
        own = {(each["key"], each["effect"]) for each in host.taints}
        taints = [each for each in kept["taints"] if (each["key"], each["effect"]) not in own]
        return replace(host, labels=kept["labels"] | host.labels, taints=taints + host.taints)

    def _forget_kept_marks(self) -> None:
        """From then on they are the user's to change."""
        for host in self._hosts:
            if dig(self._host_states.records, host.name, "kept") and self._join_progress(host).stage()[0] == "joined":
                edit_record(self._kube, host.name, kept=None)

    def _requests(self) -> list[Csr]:
        """Each version is parsed once."""
        found = {f"{name_of(each)}@{each['metadata']['resourceVersion']}": each for each in self._view.items(CSRS)}
        self._parsed = {key: self._parsed.get(key) or Csr(each) for key, each in found.items()}
        return sorted(
            (each for each in self._parsed.values() if each.kind), key=lambda each: (each.filed_at, each.name)
        )

    def _join_progress(self, host: Host) -> JoinProgress:
        window = timedelta(minutes=self._options["csr_window_minutes"])
        if host.name in self._host_states.removed:
            return JoinProgress(host, None, [], None, window)
        node = next((each for each in self._view.items(NODES) if name_of(each) == host.name), None)
        requests = [each for each in self._requests() if each.node == host.name]
        booted_at = dig(self._host_states.records, host.name, "booted_at")
        if booted_at and not node:
            # An earlier node of its name has left the answered ones from before the boot.
            since = timestamp(datetime.fromisoformat(booted_at) - SKEW)
            requests = [each for each in requests if each.pending or each.filed_at >= since]
        asking = any(each.kind == SERVING and not each.issued for each in requests)
        leased = self._leased(host, node) if node and asking else []
        return JoinProgress(host, node, requests, booted_at, window, leased, self._pools())

    def _pools(self) -> list[Json]:
        return [] if self._pools_error else self._view.items(MACHINE_CONFIG_POOLS)

    @cached_property
    def _pools_error(self) -> ApiError | None:
        """A user who may only approve requests cannot read them."""
        try:
            self._view.items(MACHINE_CONFIG_POOLS)
        except ApiError as error:
            if error.status not in (403, 404):
                raise
            return error
        return None

    def _old_system(self, progress: JoinProgress) -> Check | None:
        name = progress.host.name
        if not (progress.node and self._host_states.runs_old_system(progress.node)):
            return None
        return NEW_SYSTEM.failed(
            f"{name} is the node that was removed: its machine has started from its old disk, and was not installed.",
            "Remove it again, and give it an empty disk. "
            f"To keep it as it is, delete ConfigMap kube-system/{record_name(name)}.",
        )

    def _leased(self, host: Host, node: Json) -> list[str]:
        taken = {ip for other in self._hosts if other is not host for ip in other.ips}
        taken.update(*(addresses_of(each) for each in self._view.items(NODES) if name_of(each) != host.name))
        return self._network.leased(host, node, taken)

    @cached_property
    def _network(self) -> ClusterNetwork:
        """A user who may only approve requests cannot read it. A host with `ips` is then held to those."""
        try:
            return ClusterNetwork.read(self._kube)
        except ApiError as error:
            if error.status != 403:
                raise
            return ClusterNetwork()

    def _changes(self, progress: JoinProgress) -> Iterator[Change]:
        approving, (stage, _) = self._options["approve_csrs"], progress.stage()
        if approving and stage in ("install", "client_csr"):
            yield _approval(CLIENT, progress.host)
        if change := self._marking(progress):
            yield change
        readdressed = progress.uninitialized and not self._options["remove_cloud_taint"]
        if approving and (readdressed or not progress.serves):
            yield _approval(SERVING, progress.host)

    def _marking(self, progress: JoinProgress) -> Change | None:
        marks = progress.marks
        shown = marks | ({"taints": list(map(taint_text, marks["taints"]))} if "taints" in marks else {})
        if self._options["remove_cloud_taint"] and progress.uninitialized:
            shown["without"] = UNINITIALIZED
        return Change("update", "node", progress.host.name, {}, shown) if shown else None

    def _checks(self, progress_of_hosts: list[JoinProgress], changes: list[Change]) -> Iterator[Check]:
        if any(change.action == "approve" for change in changes):
            yield rights_check(APPROVAL_RIGHTS, self._kube, "approve certificates", [Right("update", CSRS, "approval")])
            yield from self._network.declared([each.host for each in progress_of_hosts if not each.serves])
        if cordoned := [each.host.name for each in progress_of_hosts if dig(each.node, "spec", "unschedulable")]:
            yield SCHEDULABLE.warned(
                f"Node {listing(cordoned)} is cordoned, and is left so.", "Run 'oc adm uncordon' when it is time."
            )

    def _node_checks(self, progress_of_hosts: list[JoinProgress], changes: list[Change]) -> Iterator[Check]:
        for each in progress_of_hosts:
            yield from filter(None, [self._old_system(each)])
            if each.marks or not each.node:
                yield from pool_checks(each.host.name, each.host.labels, each.node, self._pools())
        if changes and self._pools_error:
            summary = f"The join does not wait for the MachineConfigPools. {self._pools_error.cause}"
            yield ONE_POOL.warned(summary, self._pools_error.remedy)

    def _follow(self, host: Host) -> Waiting[str]:
        settled_at = 0.0

        def pending() -> str | None:
            nonlocal settled_at
            progress = self._join_progress(host)
            if not self._run.overrides(NEW_SYSTEM.id) and (old := self._old_system(progress)):
                raise RunbookError(old.summary, old.remedy, code="old_system")
            self._act(progress)
            if refusal := progress.refusal():
                raise _cannot_join(host, refusal)
            if not self._run.waits:
                return None
            stage, words = progress.stage()
            if progress.uninitialized and not self._options["remove_cloud_taint"]:
                settled_at = time.monotonic() + _SECONDS_TO_SETTLE
            elif time.monotonic() < settled_at:
                return "the cloud controller is setting its addresses"
            if self._options["approve_csrs"] and progress.at_impasse:
                raise _cannot_join(host, words)
            if stage == "install" and (heard := self._hear(host)):
                # Whoever boots a host by hand may be about to do so again.
                if progress.booted_at and _INSTALL_FAILED.search(heard):
                    raise _cannot_join(host, heard)
                return heard
            return None if stage == "joined" else words

        yield from until(pending)
        return "joined" if self._run.waits else "looked at"

    def _act(self, progress: JoinProgress) -> None:
        host = progress.host
        for request in progress.approvable() if self._options["approve_csrs"] else []:
            # The watch may not show a Node that has just come.
            if request.uid not in self._approved and not (request.kind == CLIENT and self._kube.get(NODES, host.name)):
                self._kube.approve(CSRS, request.document, f"Expected as {host.name} by runbook.openshift.node_join")
                self._approved.add(request.uid)
                self._run.record_change(_approval(request.kind or "", host))
        if (
            progress.node
            and (change := self._marking(progress))
            and self._kube.update(NODES, host.name, lambda node: self._marked(host, node))
        ):
            self._run.record_change(change)

    def _marked(self, host: Host, node: Json) -> Json | None:
        progress = JoinProgress(host, node, [], None, timedelta())
        if not self._marking(progress):
            return None
        replaced = {(each["key"], each["effect"]) for each in host.taints}
        dropped = UNINITIALIZED if self._options["remove_cloud_taint"] else None
        kept = [
            each
            for each in node["spec"].get("taints") or []
            if (each["key"], each["effect"]) not in replaced and each["key"] != dropped
        ]
        return {"metadata": {"labels": host.labels}, "spec": {"taints": kept + host.taints}}

    def _hear(self, host: Host) -> str | None:
        """The monitor's last word on a host. It matches names loosely, so nothing is approved by it."""
        if monitor := self._monitor:
            failed = monitor.program.ended and monitor.program.status
            for line in monitor.news():
                match = re.match(r"Node (\S+): (.*)", line)
                if not match or re.search("CSR|Cannot resolve", match[2]):
                    continue
                # What follows a failure, such as the upload of its logs, must not hide it.
                if "updated status" in match[2] or not _INSTALL_FAILED.search(self._heard.get(match[1], "")):
                    self._heard[match[1]] = match[2]
            if failed:
                self._run.progress(f"oc's monitor has stopped, and the wait goes on without it: {monitor.complaint()}")
                self._monitor = None
        return self._heard.get(host.node_ip or "")

    def _stopped(self, error: RunbookError) -> RunbookError:
        with suppress(RunbookError):
            result = self._result()
            if error.code in ("timeout", "join_failed"):
                stuck = [each for each in result["hosts"] if not each["joined"]]
                states = "; ".join(f"{each['hostname']}: {each['detail']}" for each in stuck)
                remedies = dict.fromkeys(_REMEDIES.get(each["stage"], "") for each in stuck)
                cause = f"{len(stuck)} of {len(self._hosts)} hosts did not join. {states}"
                if any(each["stage"] == "install" for each in stuck) and (strangers := self._strangers()):
                    cause += f". A request has come from {listing(strangers)}, which may be a host under another name"
                error = RunbookError(
                    cause, " ".join(filter(None, [*remedies, "Running again resumes the wait."])), code=error.code
                )
            error.result = result
        return error

    def _strangers(self) -> list[str]:
        """A host that does not find its first MAC in the image takes its name from DHCP or DNS."""
        asking = {each.node for each in self._requests() if each.kind == CLIENT and each.pending and each.node}
        return sorted(asking - {host.name for host in self._hosts} - self._host_states.nodes.keys())

    def _result(self) -> Json:
        progress_of_hosts, rows, left = {host.name: self._join_progress(host) for host in self._hosts}, [], []
        for name, progress in progress_of_hosts.items():
            stage, words = progress.stage()
            detail = progress.refusal() or (stage == "install" and self._hear(progress.host)) or words
            rows.append(
                {
                    "hostname": name,
                    "joined": stage == "joined",
                    "stage": stage,
                    "detail": detail,
                    "timeline": progress.timeline(),
                }
            )
        for request in (each for each in self._requests() if each.pending and each.uid not in self._approved):
            if own := progress_of_hosts.get(request.node or ""):
                reasons = own.faults(request) or [
                    "the node has its certificate" if own.serves else "it has not been approved yet"
                ]
            else:
                reasons = [
                    f"{request.node} is not an expected host"
                    if request.node
                    else "it cannot be read as a node's request"
                ]
            left.append(
                {"name": request.name, "kind": request.kind, "node": request.node, "reason": "; ".join(reasons)}
            )
        return {"hosts": rows, "pending_csrs": left}


def _cannot_join(host: Host, reason: str) -> RunbookError:
    return RunbookError(f"{host.name} cannot join: {reason}", "Remove that cause and run again.", code="join_failed")


def _approval(kind: str, host: Host) -> Change:
    certificate = Kind.SERVING_CERTIFICATE if kind == "serving" else f"{kind} certificate"
    return Change("approve", certificate, host.name, None, {})
