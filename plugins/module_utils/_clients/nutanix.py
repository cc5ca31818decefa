# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A VM in Nutanix AHV, through Prism Central's v4 API. Its SDK pins a urllib3 that our other libraries cannot use."""

from __future__ import annotations

import base64
import re
import time
import uuid
from functools import cached_property
from typing import Any, ClassVar

from .._core.data import Json, dig
from .._core.errors import ApiError, RunbookError
from .._core.run import Run
from .https import Https
from .machine import Facts, Media, server_url, trust

_PORT = 9440
_VMS, _IMAGES = "/api/vmm/v4.0/ahv/config/vms", "/api/vmm/v4.0/content/images"
_TASKS = "/api/prism/v4.0/config/tasks"
_TASK_SECONDS = 1800


class Nutanix:
    fetches: ClassVar[bool] = True

    def __init__(self, run: Run, settings: Json, hostname: str) -> None:
        self._run, self._url, self._name = (
            run,
            server_url(settings, "nutanix", _PORT),
            str(settings.get("vm", hostname)).strip(),
        )
        self._web = Https(trust(settings), "nutanix.ca_cert")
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

    def attach(self, media: Media) -> str:
        """A VM has no one-time boot. With its disk first, an empty disk falls through to the image, and only once."""
        if not self._named(_IMAGES, media.label):
            source = {"$objectType": "vmm.v4.content.UrlSource", "url": media.url}
            self._write(
                "POST",
                _IMAGES,
                {"$objectType": "vmm.v4.content.Image", "name": media.label, "type": "ISO_IMAGE", "source": source},
            )
        image = str(self._named(_IMAGES, media.label)[0]["extId"])
        if self.inspect().powered:
            self._change("POST", "/$actions/power-off")
        if not self._read()[0].get("cdRoms"):
            self._change(
                "POST", "/cd-roms", {"$objectType": "vmm.v4.ahv.config.CdRom", "diskAddress": {"busType": "SATA"}}
            )
        drive = self._read()[0]["cdRoms"][0]
        if _image_of(drive) != image:
            if drive.get("backingInfo"):
                self._change("POST", f"/cd-roms/{drive['extId']}/$actions/eject")
            reference = {"$objectType": "vmm.v4.ahv.config.ImageReference", "imageExtId": image}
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
        return image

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
        task, deadline = self._call(method, path, headers, json=body)[0]["extId"], time.monotonic() + _TASK_SECONDS
        while (state := self._call("GET", f"{_TASKS}/{task}")[0])["status"] != "SUCCEEDED":
            if state["status"] in ("FAILED", "CANCELED") or time.monotonic() > deadline:
                said = (
                    "; ".join(each.get("message", "") for each in state.get("errorMessages") or []) or "no reason given"
                )
                raise RunbookError(
                    f"Prism's task for {method} {path} is {state['status']}: {said}",
                    "See that task in Prism Central.",
                    code="operation_failed",
                )
            time.sleep(0.5)

    def _call(self, method: str, path: str, headers: Json | None = None, **request: object) -> tuple[Any, str]:
        headers = {"Authorization": f"Basic {self._sign_in}", **(headers or {})}
        status, body, replied = self._web.exchange_whole(
            method, self._url + path, repeat=True, headers=headers, **request
        )
        if status >= 300 or not isinstance(body, dict):
            errors = dig(body, "data", "error")
            said = (
                "; ".join(str(dig(each, "message")) for each in errors)
                if isinstance(errors, list)
                else "no reason given"
            )
            remedy = (
                "Check nutanix.username and nutanix.password, and that user's rights."
                if status in (401, 403)
                else "It needs Prism Central 2024.3 or later."
            )
            raise ApiError(
                f"Prism Central answered {status} to {method} {path}: {said}",
                remedy,
                code="nutanix_refused",
                status=status,
            )
        return body.get("data"), replied.get("ETag", "")


def _image_of(drive: Json) -> str | None:
    found: str | None = dig(drive, "backingInfo", "dataSource", "reference", "imageExtId")
    return found


def _is_uuid(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text.lower()))
