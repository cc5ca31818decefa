# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `node_join`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import timedelta

from .._clients.kube import NODES, Kube
from .._clients.kube_config import KubeTarget
from .._clients.kube_rights import Right, rights_check
from .._clients.kube_watch import View
from .._core.checks import Check, Rule
from .._core.data import Json, dig, listing
from .._core.errors import RunbookError
from .._core.plan import Change, Plan
from .._core.run import Run
from .._core.versions import Version
from .._core.wait import Waiting, until
from .._scheduling.nodes import name_of
from .._scheduling.taints import taint_text
from .arrival import UNINITIALIZED, Arrival
from .csr import CLIENT, CSRS, SERVING, Request
from .hosts import Host, named, read_hosts
from .joiner import OC, Joiner, node_image_command, oc_check
from .standing import Standing

APPROVAL_RIGHTS = Rule("approval_rights", "The Kubernetes user may approve certificate requests.")
ADDRESSES_DECLARED = Rule(
    "addresses_declared", "Each host has `ips`, against which its serving certificate is checked."
)
SCHEDULABLE = Rule("schedulable", "No host that has joined is cordoned.")

_REMEDIES = {
    "install": "Look at the host's console. To start it over, name it in boot_again.",
    "client_csr": "Approve a request that is right, or correct the host's entry.",
    "serving_csr": "Approve a request that is right, or correct the host's entry.",
    "cloud_provider": "Check that no other VM has its name. For bare metal on vSphere, set remove_cloud_taint.",
}


def plan_join(run: Run) -> Plan:
    hosts = read_hosts(run.params, need_macs=False)
    left_out = named(hosts, run.params, "except_hosts")
    return _Join(run, [host for host in hosts if host.name not in left_out]).plan()


class _Join:
    def __init__(self, run: Run, hosts: list[Host]) -> None:
        self._run, self._hosts, self._kube = run, hosts, Kube(run, KubeTarget.of(run))
        self._standing = Standing(self._kube)
        self._view = self._standing.view
        self._parsed: dict[str, Request] = {}
        self._approved: set[str] = set()
        self._monitor: Joiner | None = None
        self._heard: dict[str, str] = {}

    def plan(self) -> Plan:
        run, arrivals = self._run, list(map(self._arrival, self._hosts))
        changes = [change for arrival in arrivals for change in self._changes(arrival)]
        coming = [each.host for each in arrivals if each.stage()[0] != "joined"]
        checks = [self._standing.distinct(self._hosts), *self._checks(arrivals, changes)]
        watched = [host.ips[0] for host in coming if host.ips and host.name not in self._standing.nodes]
        monitored = run.params["monitor"] and run.params["wait"] and changes and watched
        if monitored and (oc := oc_check(run, Version(4, 17, 0))).status != "pass":
            checks.append(
                OC.warned(f"{oc.summary} So an install's progress and failed validations cannot be shown.", oc.remedy)
            )
            monitored = False

        def apply() -> Json:
            if not coming and not changes:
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
            return self._result()

        return Plan(checks, changes, self._result(), apply)

    def _requests(self) -> list[Request]:
        """Each version is parsed once."""
        found = {f"{name_of(each)}@{each['metadata']['resourceVersion']}": each for each in self._view.items(CSRS)}
        self._parsed = {key: self._parsed.get(key) or Request(each) for key, each in found.items()}
        return sorted(
            (each for each in self._parsed.values() if each.kind), key=lambda each: (each.filed_at, each.name)
        )

    def _arrival(self, host: Host) -> Arrival:
        node = next((each for each in self._view.items(NODES) if name_of(each) == host.name), None)
        requests = [each for each in self._requests() if each.node == host.name]
        window = timedelta(minutes=self._run.params["csr_window_minutes"])
        return Arrival(host, node, requests, dig(self._standing.records, host.name, "booted_at"), window)

    def _changes(self, arrival: Arrival) -> Iterator[Change]:
        approving, (stage, _) = self._run.params["approve_csrs"], arrival.stage()
        if approving and stage in ("install", "client_csr"):
            yield _approval(CLIENT, arrival.host)
        if change := self._marking(arrival):
            yield change
        if approving and not arrival.serves:
            yield _approval(SERVING, arrival.host)

    def _marking(self, arrival: Arrival) -> Change | None:
        marks = arrival.marks
        shown = marks | ({"taints": list(map(taint_text, marks["taints"]))} if "taints" in marks else {})
        if self._run.params["remove_cloud_taint"] and arrival.uninitialized:
            shown["without"] = UNINITIALIZED
        return Change("update", "node", arrival.host.name, {}, shown) if shown else None

    def _checks(self, arrivals: list[Arrival], changes: list[Change]) -> Iterator[Check]:
        if any(change.action == "approve" for change in changes):
            yield rights_check(APPROVAL_RIGHTS, self._kube, "approve certificates", [Right("update", CSRS, "approval")])
            if unknown := [each.host.name for each in arrivals if not each.host.ips and not each.serves]:
                summary = f"{listing(unknown)} has no ips, so its certificate may name any address that it claims."
                yield ADDRESSES_DECLARED.warned(summary, "Give ips, also for a host with DHCP.")
        if cordoned := [each.host.name for each in arrivals if dig(each.node, "spec", "unschedulable")]:
            yield SCHEDULABLE.warned(
                f"Node {listing(cordoned)} is cordoned, and is left so.", "Run 'oc adm uncordon' when it is time."
            )

    def _follow(self, host: Host) -> Waiting[str]:
        def pending() -> str | None:
            arrival = self._arrival(host)
            self._act(arrival)
            if refusal := arrival.refusal():
                raise RunbookError(
                    f"{host.name} cannot join: {refusal}", "Find out why. It then asks again.", code="join_failed"
                )
            stage, words = arrival.stage()
            if stage == "joined" or not self._run.params["wait"]:
                return None
            return self._hear(host) or words if stage == "install" else words

        yield from until(pending)
        return "joined" if self._run.params["wait"] else "looked at"

    def _act(self, arrival: Arrival) -> None:
        host = arrival.host
        for request in arrival.approvable() if self._run.params["approve_csrs"] else []:
            # The watch may not show a Node that has just come.
            if request.uid not in self._approved and not (request.kind == CLIENT and self._kube.get(NODES, host.name)):
                self._kube.approve(CSRS, request.document, f"Expected as {host.name} by runbook.openshift.node_join")
                self._approved.add(request.uid)
                self._run.made(_approval(request.kind or "", host))
        if (
            arrival.node
            and (change := self._marking(arrival))
            and self._kube.update(NODES, host.name, lambda node: self._marked(host, node))
        ):
            self._run.made(change)

    def _marked(self, host: Host, node: Json) -> Json | None:
        arrival = Arrival(host, node, [], None, timedelta())
        if not self._marking(arrival):
            return None
        replaced = {(each["key"], each["effect"]) for each in host.taints}
        dropped = UNINITIALIZED if self._run.params["remove_cloud_taint"] else None
        kept = [
            each
            for each in node["spec"].get("taints") or []
            if (each["key"], each["effect"]) not in replaced and each["key"] != dropped
        ]
        return {"metadata": {"labels": host.labels}, "spec": {"taints": kept + host.taints}}

    def _hear(self, host: Host) -> str | None:
        """The monitor's last word on a host. It matches names loosely, so nothing is decided by it."""
        if monitor := self._monitor:
            failed = monitor.program.ended and monitor.program.status
            for line in monitor.news():
                if (match := re.match(r"Node (\S+): (.*)", line)) and not re.search("CSR|Cannot resolve", match[2]):
                    self._heard[match[1]] = match[2]
            if failed:
                self._run.say(f"oc's monitor has stopped, and the wait goes on without it: {monitor.complaint()}")
                self._monitor = None
        return self._heard.get(host.ips[0]) if host.ips else None

    def _stopped(self, error: RunbookError) -> RunbookError:
        with suppress(RunbookError):
            result = self._result()
            if error.code in ("timeout", "join_failed"):
                stuck = [each for each in result["hosts"] if not each["joined"]]
                states = "; ".join(f"{each['hostname']}: {each['detail']}" for each in stuck)
                remedies = dict.fromkeys(_REMEDIES.get(each["stage"], "") for each in stuck)
                cause = f"{len(stuck)} of {len(self._hosts)} hosts did not join. {states}"
                error = RunbookError(
                    cause, " ".join(filter(None, [*remedies, "Running again resumes the wait."])), code=error.code
                )
            error.result = result
        return error

    def _result(self) -> Json:
        arrivals, rows, left = {host.name: self._arrival(host) for host in self._hosts}, [], []
        for name, arrival in arrivals.items():
            stage, words = arrival.stage()
            detail = arrival.refusal() or (stage == "install" and self._hear(arrival.host)) or words
            rows.append(
                {
                    "hostname": name,
                    "joined": stage == "joined",
                    "stage": stage,
                    "detail": detail,
                    "timeline": arrival.timeline(),
                }
            )
        for request in (each for each in self._requests() if each.pending and each.uid not in self._approved):
            if own := arrivals.get(request.node or ""):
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


def _approval(kind: str, host: Host) -> Change:
    return Change("approve", f"{kind} certificate", host.name, None, {})
