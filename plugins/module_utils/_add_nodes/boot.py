# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `node_boot`."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit
from uuid import uuid4

from .._clients.boot_driver import BootDriver, Media, server_url
from .._clients.kube import Kube
from .._clients.kube_record import RECORDS
from .._clients.kube_rights import Right, rights_check
from .._clients.kube_tunnel import target_of
from .._clients.nutanix import Nutanix
from .._clients.oci import Oci
from .._clients.redfish import Redfish
from .._clients.vsphere import VSphere
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import ApiError, InputError, RunbookError
from .._core.input_values import about
from .._core.jobs import Job, carry_out, changes_of, in_parallel
from .._core.plan import Change, Effect, Kind, Plan
from .._core.run import Run
from .._core.text import listing, timestamp
from .._core.wait import together
from .addresses import is_loopback
from .disks import ERASED, REMEDY, WARNING, manual_check
from .host_options import HostOptions
from .host_state import REMOVED, SEEN_AS_NODE, HostStates, digest, record_name, record_object
from .hosts import Host, named, read_hosts, sheet_of
from .image_record import ImageRecord, fingerprint, record_path
from .image_server import Servers, own_address
from .machine_checks import (
    RIGHT_MACHINE,
    Candidate,
    former_node_checks,
    has_uuid,
    machine_checks,
    old_disk_checks,
    power_checks,
)

IMAGE_READY = Rule("image_ready", "The image is there, was built for these hosts, and has not expired.")
RECORD_RIGHTS = Rule(
    "record_rights", "The Kubernetes user may keep the record of a boot in kube-system.", about_caller=True
)
OCI_WORKS = Rule("oci_experimental", "No host is booted on OCI, where the install has a known defect.")
STILL_INSTALLING = Rule("still_installing", "No host whose image is to be ejected is still installing from it.")

MACHINES: dict[str, Callable[[Run, Json, str], BootDriver]] = {
    "redfish": Redfish,
    "vsphere": VSphere,
    "nutanix": Nutanix,
    "oci": Oci,
}
# A service accepts a start at once, and may make it some seconds later. OpenStack's emulator takes up to 11.
_START_SECONDS, _LOOK_SECONDS = 30, 2


class NodeBootOptions(HostOptions):
    image: str | None
    image_url: str | None
    serve_address: str | None
    serve_port: int
    serve_minutes: int
    boot_again: list[str]
    state: Literal["present", "absent"]


def plan_boot(run: Run) -> Plan:
    boot = _Boot(run)
    return boot.ejecting() if run.options(NodeBootOptions)["state"] == "absent" else boot.booting()


class _Boot:
    def __init__(self, run: Run) -> None:
        options = run.options(NodeBootOptions)
        self._run, self._hosts = run, read_hosts(options)
        self._again = named(self._hosts, options["boot_again"], "boot_again")
        self._kube = Kube(run, target_of(run))
        self._host_states = HostStates(self._kube, run.planned(Kind.NODE, "delete"))
        self._states = {host.name: self._host_states.of(host, again=host.name in self._again) for host in self._hosts}
        image = (options["image"] or "").strip()
        self._image = Path(image).resolve() if image else None
        self._record = ImageRecord.read(record_path(self._image)) if self._image else None
        self._url: str | None = (options["image_url"] or "").strip() or None

    def booting(self) -> Plan:
        run, new = self._run, [host for host in self._hosts if self._states[host.name] == "new"]
        candidates = self._look([host for host in new if host.method])
        former = [host.name for host in new if self._host_states.was_a_node(host)]
        checks = [
            self._host_states.distinct(self._hosts),
            *sheet_of(run.options(NodeBootOptions)).checks(),
            *former_node_checks([name for name in former if name not in self._again]),
        ]
        begun = [each for each in candidates if self._begun(each)]
        candidates = [each for each in candidates if each not in begun]
        checks += [check for each in begun for check in machine_checks(each, self._host_states.nodes)]
        checks += in_parallel(Candidate.look_at_disks, [each for each in candidates if each.facts])
        if manual := [host.name for host in new if not host.method]:
            checks.append(manual_check(manual))
        if candidates:
            rights = (Right(verb, RECORDS) for verb in ("create", "patch", "delete"))
            checks += [
                self._image_check(candidates),
                rights_check(RECORD_RIGHTS, self._kube, "record each boot", rights),
            ]
        if any(each.host.method == "oci" for each in candidates):
            summary = "Booting on OCI is experimental: the install is reported to fail with 'Device or resource busy'."
            checks.append(
                OCI_WORKS.warned(summary, "That is OpenShift's defect OCPBUGS-140852. The old boot volume is kept.")
            )
        self._states |= {each.host.name: "installing" for each in begun} | {
            each.host.name: "booted" for each in candidates
        }
        self._states |= dict.fromkeys(manual, "manual")
        jobs = {each.host.name: Job(self._boot_change(each), partial(self._boot, each)) for each in candidates}
        notes = self._node_records()

        def apply() -> Json:
            self._write(notes)
            for each in begun:
                self._note(each.host, stage="booted")
            for line in self._instructions():
                run.progress(line)
            if fetching := [each.host for each in candidates if each.machine.fetches and not self._url]:
                self._serve(fetching[0])
            try:
                run.waiter().finish({"power": carry_out(run, list(jobs.values()))})
            except RunbookError as error:
                self._states |= {name: "failed" for name, job in jobs.items() if job.change not in run.applied}
                # The time limit of the whole task knows nothing of what each service last said.
                reasons = [each.error for each in candidates if each.error] if error.code == "timeout" else []
                failure = together([error, *reasons])
                failure.result = self._result()
                raise failure from None
            return self._result()

        guards = {Effect.DISK_WRITTEN: lambda _boots: self._guard(candidates)}
        return Plan(checks, changes_of([*notes, *jobs.values()]), self._result(), apply, guards)

    def _guard(self, candidates: list[Candidate]) -> Iterator[Check]:
        for each in candidates:
            yield from machine_checks(each, self._host_states.nodes)
            yield from old_disk_checks(each, self._host_states.records.get(each.host.name, {}))
        yield from power_checks([each for each in candidates if not self._was_asked_for(each.host)])

    def _write(self, records: list[Job]) -> None:
        if records:
            self._run.waiter().finish({"records": carry_out(self._run, records)})

    def _was_asked_for(self, host: Host) -> bool:
        """By name, or in an earlier run that passed the guard and was interrupted."""
        stage = self._host_states.record_of(host).get("stage")
        return host.name in self._again or stage in ("preparing", "armed")

    def _node_records(self) -> list[Job]:
        """A Node may be deleted while its machine goes on running. Only a record then shows what that machine is."""

        def store(host: Host) -> None:
            record = record_object({"hostname": host.name, "macs": host.macs, "stage": SEEN_AS_NODE})
            if host.name in states.records:
                self._note(host, macs=host.macs, stage=SEEN_AS_NODE)
            else:
                self._kube.converge(RECORDS, record_name(host.name), lambda live: live or record)

        states = self._host_states
        nodes = [host for host in self._hosts if host.name in states.nodes]
        unrecorded = [host for host in nodes if dig(states.records, host.name, "stage") in (None, REMOVED)]
        if unrecorded and not self._kube.can_i("create", RECORDS):
            return []
        return [Job(_record_change(host), partial(store, host)) for host in unrecorded]

    def ejecting(self) -> Plan:
        run, records = self._run, self._host_states.records
        loaded = [host for host in self._hosts if host.method and dig(records, host.name, "media")]
        forced = run.overrides(STILL_INSTALLING.id)
        candidates = self._look([host for host in loaded if forced or self._states[host.name] != "installing"])
        candidates = [each for each in candidates if forced or not self._begun(each)]
        busy = [host.name for host in loaded if all(each.host is not host for each in candidates)]
        checks = [each.unread(RIGHT_MACHINE) for each in candidates if not each.facts]
        if busy:
            summary = f"{listing(busy)} may still be reading the image, and keeps it."
            checks.append(
                STILL_INSTALLING.warned(summary, "To eject it all the same, put still_installing in skip_checks.")
            )
        jobs = [Job(_eject_change(each.host), partial(self._eject, each)) for each in candidates if each.facts]
        if self._image and not busy and (servers := Servers(self._image)).running():
            jobs.append(Job(Change("stop", "image server", str(self._image), {}, None), servers.stop, list(jobs)))
        jobs += self._node_records()

        def apply() -> Json:
            run.waiter().finish({"media": carry_out(run, jobs)})
            return self._result()

        return Plan(checks, changes_of(jobs) + self._foreseen(jobs), self._result(), apply)

    def _foreseen(self, jobs: list[Job]) -> list[Change]:
        """In check mode, the tidying after hosts that earlier tasks would have booted or let in."""
        run, planned = self._run, {change.name for change in changes_of(jobs)}
        booted = {each["name"] for each in run.planned(Kind.HOST, "boot")}
        joining = {each["name"] for each in run.planned(Kind.SERVING_CERTIFICATE, "approve")}
        hosts = [
            host
            for host in self._hosts
            if host.method
            and host.name not in planned
            and (host.name in booted or (host.name in joining and dig(self._host_states.records, host.name, "media")))
        ]
        changes = list(map(_eject_change, hosts))
        if (
            self._image
            and str(self._image) not in planned
            and any(host.method in ("redfish", "nutanix") for host in hosts)
        ):
            changes.append(Change("stop", "image server", str(self._image), {}, None))
        unrecorded = joining - booted - self._host_states.records.keys() - self._host_states.nodes.keys()
        return changes + [_record_change(host) for host in self._hosts if host.name in unrecorded]

    def _look(self, hosts: list[Host]) -> list[Candidate]:
        candidates = []
        for host in hosts:
            with about(f"Host {host.name}"):
                candidates.append(Candidate(host, MACHINES[host.method or ""](self._run, host.boot, host.name)))
        in_parallel(Candidate.look, candidates)
        self._await_starts(candidates)
        for each in candidates:
            # An earlier step of the plan switches off the machine of the node that it removes.
            former = dig(self._host_states.removed, each.host.name, "former", "system_uuid")
            if each.facts and former and has_uuid(each.facts, former):
                each.facts = replace(each.facts, powered=False)
        return candidates

    def _was_left_armed(self, host: Host) -> bool:
        """Whether a run has come as far as the start, and has not recorded its outcome."""
        stage = dig(self._host_states.records, host.name, "stage")
        return stage == "armed" and self._states[host.name] == "new" and host.name not in self._again

    def _begun(self, candidate: Candidate) -> bool:
        """Whether it was started just before a run was interrupted, too late for its record to say so."""
        facts = candidate.facts
        return self._was_left_armed(candidate.host) and bool(facts and facts.powered and not facts.armed)

    def _may_be_starting(self, candidate: Candidate) -> bool:
        return self._was_left_armed(candidate.host) and bool(candidate.facts) and not self._begun(candidate)

    def _await_starts(self, candidates: list[Candidate]) -> None:
        """A second start, or an eject, would end the install that a start still on its way is about to begin."""
        deadline = time.monotonic() + _START_SECONDS
        if starting := list(filter(self._may_be_starting, candidates)):
            names = listing([each.host.name for each in starting])
            self._run.progress(f"waiting up to {_START_SECONDS}s to see whether an earlier run has started {names}")
        while starting and time.monotonic() < deadline:
            time.sleep(_LOOK_SECONDS)
            in_parallel(Candidate.look, starting)
            starting = list(filter(self._may_be_starting, starting))

    def _image_check(self, candidates: list[Candidate]) -> Check:
        record, rebuild = self._record, "Run node_image."
        if self._run.planned(Kind.NODE_IMAGE, "create", "update"):
            return IMAGE_READY.deferred("An earlier step builds the image.")
        if self._url and not self._url.startswith(("http://", "https://")):
            raise InputError("image_url is not a web address", "Begin it with http:// or https://.")
        if self._url and is_loopback(urlsplit(self._url).hostname):
            servers = [
                server_url(each.host.boot, each.host.method or "") for each in candidates if each.machine.fetches
            ]
            if not all(is_loopback(urlsplit(server).hostname) for server in servers):
                summary = "image_url has a loopback address, at which a BMC would ask itself for the image."
                return IMAGE_READY.failed(summary, "Give an address that the BMCs can reach.")
        if not self._image and self._url and all(each.machine.fetches for each in candidates):
            return IMAGE_READY.warned("Without image, nothing is known of what image_url holds.", "Give image too.")
        if not (self._image and self._image.is_file() and record):
            return IMAGE_READY.failed(
                f"There is no image with its record at {self._image or 'the option image'}.", rebuild
            )
        if missing := [
            each.host.name for each in candidates if record.hosts.get(each.host.name) != fingerprint(each.host.entry())
        ]:
            return IMAGE_READY.failed(f"The image was not built for {listing(missing)} as the task gives it.", rebuild)
        if record.expires_at and not record.lasts(0):
            return IMAGE_READY.failed(f"The image expired at {record.expires_at}.", rebuild)
        return IMAGE_READY.passed(f"The image is for these hosts, and is valid until {record.expires_at}.")

    def _serve(self, first: Host) -> None:
        options = self._run.options(NodeBootOptions)
        if not (self._image and self._record):
            raise InputError("There is no image to serve", "Give image or image_url.")
        try:
            address = (options["serve_address"] or "").strip() or own_address(
                server_url(first.boot, first.method or "")
            )
            self._url = Servers(self._image).start(
                self._record.token, address, options["serve_port"], options["serve_minutes"] * 60
            )
        except OSError as error:
            raise RunbookError(
                f"Could not serve the image ({error})", "Give serve_address, or image_url.", code="serve_failed"
            ) from None
        self._run.secrets.add(self._record.token)
        self._run.progress(f"serving the image on {self._url.split('/')[2]}")

    def _boot(self, candidate: Candidate) -> None:
        """The record comes before anything else. Only one run can write it, so two cannot both boot a host."""
        host, machine = candidate.host, candidate.machine
        label = f"{host.name}-{next(iter(self._record.files.values()), '')[:12] if self._record else 'node'}.iso"
        try:
            self._claim(host)
            self._attach(candidate, machine.upload(Media(self._image, self._url, label)))
            self._start(candidate)
        except RunbookError as error:
            cause = (
                "another run is booting it" if error.code in ("AlreadyExists", "Conflict", "NotFound") else error.cause
            )
            candidate.error = RunbookError(f"{host.name}: {cause}", error.remedy, code="boot_failed")
            raise candidate.error from None
        self._note(host, stage="booted")

    def _claim(self, host: Host) -> None:
        """A write whose answer was lost is sent again, and is then refused. `attempt` shows that it was ours."""
        name, attempt = record_name(host.name), uuid4().hex
        earlier = self._host_states.records.get(host.name, {})
        fields = {"hostname": host.name, "macs": host.macs, "stage": "preparing", "attempt": attempt}
        fields |= {key: earlier[key] for key in ("former", "kept") if key in earlier}
        record = record_object(fields)
        if live := self._host_states.stored.get(name):
            # Its creation time is that of an earlier boot.
            record = live | {"data": record_object(fields | {"booted_at": self._cluster_time()})["data"]}
        try:
            self._kube.store(RECORDS, name, live, record)
        except ApiError:
            if attempt not in str(self._kube.get(RECORDS, name)):
                raise

    def _cluster_time(self) -> str:
        return timestamp(self._kube.greeting().time or datetime.now(UTC))

    def _attach(self, candidate: Candidate, shown: str) -> None:
        """The image is noted first, so that a later eject finds it however this ends."""
        host, machine = candidate.host, candidate.machine
        self._note(host, media=digest(shown))
        try:
            machine.attach(shown)
        except RunbookError as error:
            # After a time-out or an outage, the next run can go on with what is there.
            if error.code != "timeout" and not (isinstance(error, ApiError) and error.transient):
                with suppress(RunbookError):
                    machine.detach(shown)
            raise
        self._note(host, stage="armed")

    def _start(self, candidate: Candidate) -> None:
        try:
            candidate.machine.start()
        except ApiError as error:
            # Only a plain refusal shows that it has not started.
            if error.status and not error.transient:
                self._note(candidate.host, stage="preparing")
            raise

    def _eject(self, candidate: Candidate) -> None:
        """Only the image that we inserted."""
        for shown in candidate.facts.media if candidate.facts else []:
            if digest(shown) == self._host_states.records[candidate.host.name]["media"]:
                candidate.machine.detach(shown)
        has_joined = candidate.host.name in self._host_states.nodes
        self._note(candidate.host, media=None, **({"stage": SEEN_AS_NODE, "installed": True} if has_joined else {}))

    def _note(self, host: Host, **fields: object) -> None:
        def noted(live: Json) -> Json:
            return {"data": record_object(json.loads(live["data"]["record"]) | fields)["data"]}

        self._kube.update(RECORDS, record_name(host.name), noted)

    def _boot_change(self, candidate: Candidate) -> Change:
        host, facts = candidate.host, candidate.facts
        # An interrupted restart can leave the machine off. What remains of it is still the step that was approved.
        resumed = (
            host.name in self._host_states.records and self._run.approved_value("host", host.name, "power") == "restart"
        )
        power = "restart" if resumed or (facts and facts.powered) else "on"
        after = _way(host) | {"power": power, "erases": ERASED, "disks": candidate.disks or "unknown"}
        return Change("boot", Kind.HOST, host.name, None, after | host.install_settings())

    def _instructions(self) -> list[str]:
        manual = [f"{host.name} ({host.macs[0]})" for host in self._hosts if self._states[host.name] == "manual"]
        if not manual:
            return []
        lines = [f"Boot these by hand: {listing(manual, len(manual))}. {WARNING} {REMEDY}"]
        if self._image and self._record:
            lines.append(
                f"Image: {self._image}, SHA-256 {self._record.files.get(self._image.name)}, "
                f"valid until {self._record.expires_at}."
            )
        return [
            *lines,
            "Attach it or write it to a USB stick, and boot from it once. On BIOS, remove it when the host restarts.",
        ]

    def _result(self) -> Json:
        rows = [
            {"hostname": host.name, "macs": host.macs, "method": host.method, "state": self._states[host.name]}
            for host in self._hosts
        ]
        return {"hosts": rows, "instructions": self._instructions()}


def _way(host: Host) -> Json:
    return {"through": host.method, "mac": host.macs[0]}


def _record_change(host: Host) -> Change:
    return Change("record", Kind.HOST, host.name, None, {"seen_as": "node"})


def _eject_change(host: Host) -> Change:
    return Change("eject", "image", host.name, _way(host), None)
