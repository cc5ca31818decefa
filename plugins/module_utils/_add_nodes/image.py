# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `node_image`."""

from __future__ import annotations

import json
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from .._clients.kube import Kube
from .._clients.kube_tunnel import target_of
from .._core.checks import Check, Rule
from .._core.destination import DEST_OWNED, DEST_WRITABLE, nearest_folder, writable
from .._core.dicts import Json
from .._core.errors import InputError, RunbookError
from .._core.files import sweep
from .._core.input_files import given_bytes, given_document, public_keys
from .._core.input_values import one_of
from .._core.plan import LATER, Change, Kind, Plan
from .._core.run import Run
from .._core.text import listing, timestamp
from .._core.versions import Version
from .build import Build, OutputLostError
from .cluster_checks import TargetCluster
from .host_options import HostOptions
from .host_state import HostStates
from .hosts import Host, file_settings, named, read_hosts, sheet_of
from .image_record import ImageRecord, checksum, fingerprint, record_path
from .joiner import Joiner, node_image_command, oc_check
from .network import ClusterNetwork

RSYNC = Rule(
    "rsync_program",
    "`rsync` is there. Without it `oc` builds the whole image, and then cannot fetch it.",
    about_caller=True,
)
HOST_NAME = Rule("host_name", "No host's whole name has more than 63 characters, which is the installer's limit.")
KIND = Kind.NODE_IMAGE
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
_OWN_FILES = ("nodes-config.yaml", "report.json")
_ATTEMPTS = 3
_LONGEST_NAME = 63
_FAMILIES = "IP version"
_ROOM_BYTES = 2 * 1024**3


class NodeImageOptions(HostOptions):
    dest: str
    pxe: bool
    boot_artifacts_base_url: str | None
    cpu_architecture: str | None
    min_validity_minutes: int
    boot_again: list[str]
    state: Literal["present", "absent"]


def plan_image(run: Run) -> Plan:
    image = _Image(run)
    return image.removal() if run.options(NodeImageOptions)["state"] == "absent" else image.plan()


class _Image:
    def __init__(self, run: Run) -> None:
        self._options = options = run.options(NodeImageOptions)
        self._run, self._pxe = run, options["pxe"]
        dest = Path(options["dest"].strip()).expanduser().resolve()
        in_folder = not self._pxe and (dest.is_dir() or options["dest"].strip().endswith("/"))
        self._dest = dest / "node.iso" if in_folder else dest
        self._folder = self._dest if self._pxe else self._dest.parent
        self._record_path = record_path(self._dest, pxe=self._pxe)
        self._record = ImageRecord.read(self._record_path)

    def plan(self) -> Plan:
        run, hosts = self._run, read_hosts(self._options)
        config = _settings(self._options)
        again = named(hosts, self._options["boot_again"], "boot_again")
        given_document(run.params, "registry_config")
        kube = Kube(run, target_of(run))
        target, host_states = TargetCluster(kube), HostStates(kube, run.planned(Kind.NODE, "delete"))
        checks = [target.supported(pxe=self._pxe), host_states.distinct(hosts), *sheet_of(self._options).checks()]
        outside = [host for host in hosts if host.name not in host_states.nodes]
        new = [host for host in outside if host_states.of(host, again=host.name in again) == "new"]
        if not new:
            idle = self._result(None) | {"needed": False}
            return self._unchanged(checks, idle)

        network = ClusterNetwork.read(kube)
        checks += [*_names(new), network.fits(new), *network.declared(new)]
        sources = target.inputs() | {"settings": config, _FAMILIES: network.families}
        inputs = {name: fingerprint(value) for name, value in sources.items()}
        content = config | {"hosts": [host.entry(network.families) for host in outside]}
        # Version 0.1.0 recorded no IP versions. Its image is right if they add nothing to any host.
        unaffected = all(host.entry(network.families) == host.entry() for host in outside)
        assumed = {_FAMILIES: inputs[_FAMILIES]} if unaffected else {}
        entries = {host.name: fingerprint(host.entry()) for host in outside}
        if not (why := self._stale(inputs, assumed, entries, set(host_states.nodes))):
            return self._unchanged(checks, self._result(self._record))

        checks += [oc_check(run, Version(4, 18 if self._pxe else 17, 0)), _rsync(), self._owned(), self._room()]
        checks += target.build_checks(config, list(host_states.nodes.values()))
        before = {"state": why} if self._record else None
        after: Json = {"state": "current"} if before else {"hosts": list(entries), "expires_at": LATER}
        after["installs"] = {host.name: host.install_settings() for host in outside}
        change = Change("update" if before else "create", KIND, str(self._dest), before, after)

        def apply() -> Json:
            self._build(
                kube,
                content,
                lambda files: ImageRecord(
                    files, inputs, entries, timestamp(datetime.now(UTC)), target.token_expiry(), secrets.token_hex(16)
                ),
            )
            run.record_change(change)
            return self._result(self._record)

        return Plan(checks, [change], self._result(None) | {"hostnames": list(entries)}, apply)

    def _unchanged(self, checks: list[Check], result: Json) -> Plan:
        def apply() -> Json:
            sweep(self._folder)
            return result

        return Plan(checks, [], result, apply)

    def removal(self) -> Plan:
        record = self._record
        changes = [Change("delete", KIND, str(self._dest), {"files": list(record.files)}, None)] if record else []
        if not record and self._run.already_planned(Change("create", KIND, str(self._dest), None, None)):
            changes = [Change("delete", KIND, str(self._dest), {"files": LATER}, None)]

        def apply() -> Json:
            sweep(self._folder)
            for change in changes:
                for name in (*(record.files if record else ()), self._record_path.name):
                    (self._folder / name).unlink(missing_ok=True)
                self._run.record_change(change)
            return {}

        return Plan([self._owned()], changes, {}, apply)

    def _stale(
        self, inputs: dict[str, str], assumed: dict[str, str], entries: dict[str, str], nodes: set[str]
    ) -> str | None:
        """Hosts that have joined since the build do not count. `assumed` stands for inputs that the record lacks."""
        if not (record := self._record):
            return "missing"
        if changed := [name for name, value in inputs.items() if (assumed | record.inputs).get(name) != value]:
            return f"built with another {listing(changed)}"
        if {name: value for name, value in record.hosts.items() if name not in nodes} != entries:
            return "built for other hosts"
        if not record.lasts(self._options["min_validity_minutes"]):
            return f"valid only until {record.expires_at}"
        return None if record.intact(self._folder) else "damaged"

    def _owned(self) -> Check:
        taken = [*self._folder.glob("node.*-*"), self._record_path] if self._pxe else [self._dest, self._record_path]
        if not self._record and (foreign := [str(path) for path in taken if path.exists()]):
            return DEST_OWNED.failed(
                f"Nothing shows that this module wrote {listing(foreign)}.", "Give another dest, or remove that."
            )
        return DEST_OWNED.passed(f"{self._dest} holds nothing of anyone else's.")

    def _room(self) -> Check:
        check, folder = writable(self._record_path), nearest_folder(self._record_path)
        if check.status == "pass" and shutil.disk_usage(folder).free < _ROOM_BYTES:
            return DEST_WRITABLE.warned(f"{folder} has less than 2 GiB free, and an image has over 1.", "Make room.")
        return check

    def _build(self, kube: Kube, content: Json, describe: Callable[[dict[str, str]], ImageRecord]) -> None:
        # JSON is YAML in which no text can be taken for a number.
        files = {"nodes-config.yaml": json.dumps(content, default=str)}
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._finished_build(kube, files) as joiner:
            made = {
                path.name if self._pxe else self._dest.name: path
                for path in sorted(joiner.folder.iterdir())
                if self._wanted(path)
            }
            if not made:
                raise RunbookError(
                    "oc reported success, but fetched no image",
                    "Check that rsync works, and run again.",
                    code="program_failed",
                )
            record = describe({name: checksum(path) for name, path in made.items()})
            # First, so that after an interruption the files are known to be ours, and seen to be outdated.
            record.write(self._record_path)
            for name, path in made.items():
                path.chmod(0o600)
                path.replace(self._folder / name)
        for name in (self._record.files.keys() if self._record else set()) - made.keys():
            (self._folder / name).unlink(missing_ok=True)
        self._record = record

    @contextmanager
    def _finished_build(self, kube: Kube, files: dict[str, str]) -> Iterator[Joiner]:
        run, waiter = self._run, self._run.waiter()
        for attempt in range(1, _ATTEMPTS + 1):
            with node_image_command(run, kube, ["create", *["--pxe"] * self._pxe], files, self._folder) as joiner:
                try:
                    waiter.finish({"build": Build(kube, joiner).follow()})
                except OutputLostError as error:
                    if attempt == _ATTEMPTS:
                        raise
                    run.progress(f"build: starting it again, as {error.cause}")
                    continue
                except RunbookError as error:
                    if error.code != "timeout":
                        raise
                    remedy = (
                        "The build was stopped, and its namespace removed. Remove any cause, or raise wait_timeout."
                    )
                    raise RunbookError(error.cause, remedy, code="timeout") from None
                yield joiner
                return

    def _wanted(self, path: Path) -> bool:
        return path.is_file() and (path.name not in _OWN_FILES if self._pxe else path.suffix == ".iso")

    def _result(self, record: ImageRecord | None) -> Json:
        files = record.files if record else {}
        return {
            "dest": str(self._dest),
            "needed": True,
            "hostnames": list(record.hosts) if record else [],
            "files": [{"path": str(self._folder / name), "sha256": own} for name, own in files.items()],
            "sha256": files.get(self._dest.name),
            "expires_at": record and record.expires_at,
        }


def _settings(options: NodeImageOptions) -> Json:
    config = file_settings(options)
    given = {"cpuArchitecture": options["cpu_architecture"], "bootArtifactsBaseURL": options["boot_artifacts_base_url"]}
    config |= {key: value.strip() for key, value in given.items() if value and value.strip()}
    if key := given_bytes(options, "ssh_key") or config.get("sshKey", "").encode():
        config["sshKey"] = public_keys(key).decode().strip()
    if kind := config.get("cpuArchitecture", "").lower():
        config["cpuArchitecture"] = one_of("cpu_architecture", "amd64", "arm64", "ppc64le", "s390x")(
            _ARCHITECTURES.get(kind, kind)
        )
    if not config.get("bootArtifactsBaseURL", "http://").startswith(("http://", "https://")):
        raise InputError("boot_artifacts_base_url is not a web address", "Begin it with http:// or https://.")
    return config


def _names(hosts: list[Host]) -> Iterator[Check]:
    if long := [host.name for host in hosts if len(host.name) > _LONGEST_NAME]:
        yield HOST_NAME.failed(
            f"The name {listing(long)} has more than {_LONGEST_NAME} characters, so the booted host would not install.",
            "Shorten it, for example by leaving out the domain.",
        )


def _rsync() -> Check:
    if shutil.which("rsync"):
        return RSYNC.passed("rsync is installed.")
    return RSYNC.failed(
        "rsync is not installed, and oc needs it to fetch the image.", "Install it where this task runs."
    )
