# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A VM in Nutanix AHV, through Prism Central's v4 API. Its SDK pins a urllib3 that our other libraries cannot use."""

from __future__ import annotations

import base64
import re
import uuid
from functools import cached_property
from typing import Any, ClassVar

from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError
from .._core.run import Run
from .boot_driver import Facts, Media, disk_title, server_url, trust
from .boot_waits import MachineWaits, progress
from .https import Https

_PORT = 9440
_VMS, _IMAGES = "/api/vmm/v4.0/ahv/config/vms", "/api/vmm/v4.0/content/images"
_TASKS = "/api/prism/v4.0/config/tasks"
_SIGN_IN = "Check nutanix.username and nutanix.password, and that user's rights."
_CHANGED = "Something else changed it, or is at work on it. Run again."
_REMEDIES = {
    400: "Correct the value that it names.",
    401: _SIGN_IN,
    403: _SIGN_IN,
    404: "Check nutanix.vm, and that the user may see it.",
    409: _CHANGED,
    412: _CHANGED,
    429: "It limits the rate of requests. Run again, with fewer hosts at once.",
}


class Nutanix:
    fetches: ClassVar[bool] = True

    def __init__(self, run: Run, settings: Json, hostname: str) -> None:
        self._run, self._url, self._name = (
            run,
            server_url(settings, "nutanix", _PORT),
            str(settings.get("vm", hostname)).strip(),
        )
        self._web = Https(trust(settings), "nutanix.ca_cert")
        self._waits = MachineWaits(run, hostname)
        self._sign_in = base64.b64encode(f"{settings['username']}:{settings['password']}".encode()).decode()

    def inspect(self) -> Facts:
        vm = self._read()[0]
        macs = [
            dig(nic, "backingInfo", "macAddress") or dig(nic, "nicBackingInfo", "macAddress")
            for nic in vm.get("nics") or []
        ]
        media = list(filter(None, map(_image_of, vm.get("cdRoms") or [])))
        return Facts(
            f"VM {vm['name']}",
            list(filter(None, macs)),
            [vm["extId"], vm.get("biosUuid", "")],
            vm["powerState"] != "OFF",
            media,
        )

    def identify(self) -> Facts:
        return self.inspect()

    def stop(self, *, force: bool) -> None:
        self._change("POST", "/$actions/power-off" if force else "/$actions/shutdown")

    def disks(self) -> list[str]:
        return [
            disk_title(
                f"{dig(disk, 'diskAddress', 'busType')}.{dig(disk, 'diskAddress', 'index')}".lower(),
                dig(disk, "backingInfo", "diskSizeBytes"),
            )
            for disk in self._read()[0].get("disks") or []
        ]

    def upload(self, media: Media) -> str:
        if not self._named(_IMAGES, media.label):
            source = {"$objectType": "vmm.v4.content.UrlSource", "url": media.url}
            self._write(
                "POST",
                _IMAGES,
                {"$objectType": "vmm.v4.content.Image", "name": media.label, "type": "ISO_IMAGE", "source": source},
            )
        return str(self._named(_IMAGES, media.label)[0]["extId"])

    def attach(self, shown: str) -> None:
        """A VM has no one-time boot. With its disk first, an empty disk falls through to the image, and only once."""
        if self.inspect().powered:
            self._change("POST", "/$actions/power-off")
        if not self._read()[0].get("cdRoms"):
            self._change(
                "POST", "/cd-roms", {"$objectType": "vmm.v4.ahv.config.CdRom", "diskAddress": {"busType": "SATA"}}
            )
        drive = self._read()[0]["cdRoms"][0]
        if _image_of(drive) != shown:
            if drive.get("backingInfo"):
                self._change("POST", f"/cd-roms/{drive['extId']}/$actions/eject")
            reference = {"$objectType": "vmm.v4.ahv.config.ImageReference", "imageExtId": shown}
            self._change(
                "POST",
                f"/cd-roms/{drive['extId']}/$actions/insert",
                {"backingInfo": {"dataSource": {"reference": reference}}},
            )
        vm, tag = self._read()
        boot = {"$objectType": "vmm.v4.ahv.config.LegacyBoot"} | (vm.get("bootConfig") or {})
        boot = {key: value for key, value in boot.items() if key != "bootDevice"} | {
            "bootOrder": ["DISK", "CDROM", "NETWORK"]
        }
        self._write("PUT", self._path, vm | {"bootConfig": boot}, tag)

    def start(self) -> None:
        self._change("POST", "/$actions/power-on")

    def detach(self, shown: str) -> None:
        for drive in (each for each in self._read()[0].get("cdRoms") or [] if _image_of(each) == shown):
            self._change("POST", f"/cd-roms/{drive['extId']}/$actions/eject")
        self._write("DELETE", f"{_IMAGES}/{shown}")

    @cached_property
    def _path(self) -> str:
        if _is_uuid(self._name):
            return f"{_VMS}/{self._name}"
        found = self._named(_VMS, self._name)
        if len(found) > 1:
            remedy = f"Give nutanix.vm as one of: {', '.join(each['extId'] for each in found)}."
            raise RunbookError(f"Several VMs are named {self._name}", remedy, code="ambiguous")
        if not found:
            raise RunbookError(
                f"There is no VM {self._name} at {self._url}", "Create it, or give nutanix.vm.", code="not_found"
            )
        return f"{_VMS}/{found[0]['extId']}"

    def _named(self, collection: str, name: str) -> list[Json]:
        quoted = name.replace("'", "''")
        return list(self._call("GET", collection, params={"$filter": f"name eq '{quoted}'"})[0] or [])

    def _read(self) -> tuple[Json, str]:
        return self._call("GET", self._path)

    def _change(self, method: str, below: str, body: Json | None = None) -> None:
        self._write(method, self._path + below, body, self._read()[1])

    def _write(self, method: str, path: str, body: Json | None = None, tag: str = "") -> None:
        self._run.permit_write(f"{method} {path}")
        # By this ID Prism knows a request that is sent twice.
        headers = {"NTNX-Request-Id": str(uuid.uuid4())} | ({"If-Match": tag} if tag else {})
        task = self._call(method, path, headers, json=body)[0]["extId"]
        remedy = "See that task in Prism Central."
        if (method, path) == ("POST", _IMAGES):
            remedy += " Check that Prism Central and its clusters can reach the image's address."

        def pending() -> str | None:
            state = self._call("GET", f"{_TASKS}/{task}")[0]
            reasons = [
                *(each.get("message") for each in state.get("errorMessages") or []),
                state.get("legacyErrorMessage"),
            ]
            reason = " ".join(dict.fromkeys(filter(None, reasons)))
            title = f"Prism's task {task} for {method} {path}"
            if state["status"] in ("FAILED", "CANCELED"):
                cause = f"{title} is {state['status']}: {reason or 'no reason given'}"
                raise RunbookError(cause, remedy, code="operation_failed")
            if state["status"] == "SUCCEEDED":
                return None
            return f"{title} is {progress(state['status'], state.get('progressPercentage'), reason)}"

        self._waits.until(pending, remedy)

    def _call(self, method: str, path: str, headers: Json | None = None, **request: object) -> tuple[Any, str]:
        headers = {"Authorization": f"Basic {self._sign_in}", **(headers or {})}
        status, body, replied = self._web.exchange_whole(
            method, self._url + path, repeat=True, headers=headers, **request
        )
        if status >= 300 or not isinstance(body, dict):
            said, remedy = _reason(body), _REMEDIES.get(status, "See Prism Central's alerts, and run again.")
            # What does not have this API answers with a page, or knows nothing of its collections.
            if status < 400 or (status == 404 and (not said or path in (_VMS, _IMAGES))):
                remedy = "It needs Prism Central 2024.3 or later. Check that nutanix.address is not a Prism Element."
            raise ApiError(
                f"Prism Central answered {status} to {method} {path}: {said or 'no reason given'}",
                remedy,
                code="nutanix_refused",
                status=status,
            )
        return body.get("data"), replied.get("ETag", "")


def _reason(body: object) -> str:
    """A list of messages or, for a request of the wrong form, one object that lists the faults."""
    error = dig(body, "data", "error")
    messages = error if isinstance(error, list) else dig(error, "validationErrorMessages") or []
    reasons = (": ".join(filter(None, (dig(each, "attributePath"), dig(each, "message")))) for each in messages)
    return "; ".join(reasons) or str(dig(error, "error") or dig(body, "message") or "")


def _image_of(drive: Json) -> str | None:
    found: str | None = dig(drive, "backingInfo", "dataSource", "reference", "imageExtId")
    return found


def _is_uuid(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text.lower()))
