"""Nutanix Prism Central's v4 API, as far as booting a VM needs it."""

from __future__ import annotations

import re
import uuid
from collections.abc import Callable

import urllib3
from flask import Response, request

from .. import Json
from ..context import Context
from ..web import Service, reply
from .later import Later
from .servers import Server


def _refusal(status: int, message: str) -> Response:
    return reply({"data": {"error": [{"message": message}]}}, status)


def _invalid(attribute: str, message: str) -> Response:
    """What the gateway refuses for its form is one object, not a list."""
    faults = [{"location": "body", "attributePath": attribute, "message": message}]
    error = {"$objectType": "vmm.v4.error.SchemaValidationError", "statusCode": 400, "error": "Bad Request"}
    return reply({"data": {"error": error | {"validationErrorMessages": faults}}}, 400)


class Prism(Service):
    """`seconds` is how long it takes to fetch an image. `started_from` has the image or system of each start."""

    def __init__(self, context: Context) -> None:
        super().__init__(context, "prism")
        self.vms: dict[str, Json] = {}
        self.images: dict[str, Json] = {}
        self.seconds = 8.0
        self.started_from: list[str] = []
        self._servers: dict[str, Server] = {}
        self._tasks: dict[str, Json] = {}
        self.later = Later(self)
        self.app.route("/api/<path:path>", methods=["GET", "POST", "PUT", "DELETE"])(self._handle)

    def add(self, name: str, server: Server) -> Json:
        boot = {"$objectType": "vmm.v4.ahv.config.UefiBoot", "bootOrder": ["CDROM", "DISK", "NETWORK"]}
        nics = [{"backingInfo": {"macAddress": server.mac}}]
        disks = [
            {"diskAddress": {"busType": "SCSI", "index": index}, "backingInfo": {"diskSizeBytes": disk.size}}
            for index, disk in enumerate(server.disks)
        ]
        self._servers[server.uuid] = server
        self.vms[server.uuid] = {
            "extId": server.uuid,
            "name": name,
            "powerState": "ON",
            "nics": nics,
            "disks": disks,
            "bootConfig": boot,
            "numSockets": 4,
        }
        return self.vms[server.uuid]

    def _handle(self, path: str) -> Response:
        if getattr(request.authorization, "password", None) != "secret":
            return _refusal(401, "Authentication required.")
        kind, own, rest = re.findall(r"/(vms|images|tasks)/?([^/]*)(.*)", path)[0]
        if kind == "tasks":
            return reply({"data": self._tasks[own]})
        items = self.vms if kind == "vms" else self.images
        if own and own not in items:
            return _refusal(404, f"{own} was not found.")
        tag = own and f'"{hash(str(items[own]))}"'
        if request.method == "GET" and own:
            return reply({"data": items[own]}, 200, {"ETag": tag})
        if request.method == "GET":
            name = request.args["$filter"].removeprefix("name eq '")[:-1].replace("''", "'")
            found = [each for each in items.values() if each["name"] == name]
            return reply({"data": found} if found else {"metadata": {"totalAvailableResults": 0}})
        if "NTNX-Request-Id" not in request.headers:
            return _refusal(400, "The header NTNX-Request-Id is missing.")
        if kind == "vms" and request.headers.get("If-Match") != tag:
            return _refusal(412, "The ETag does not match.")
        body = request.get_json(silent=True) or {}
        if not re.match(r"https?://[^\s/]+/\S*$", body.get("source", {}).get("url", "http://none/")):
            return _invalid("/source/url", "The string is not a valid URL.")
        if kind == "vms":
            return self._begin(0, lambda: self._change_vm(items[own], rest, body))
        return self._begin(0 if own else self.seconds, lambda: self._change_image(own, body))

    def _begin(self, seconds: float, change: Callable[[], str | None]) -> Response:
        task = str(uuid.uuid4())
        self._tasks[task] = {"status": "RUNNING", "progressPercentage": 40}

        def work() -> None:
            self._tasks[task] = {"status": "SUCCEEDED", "progressPercentage": 100}
            if error := change():
                general = [{"message": "Operation failed."}]
                self._tasks[task] |= {"status": "FAILED", "errorMessages": general, "legacyErrorMessage": error}

        self.later(seconds, work)
        return reply({"data": {"extId": task}}, 202)

    def _change_image(self, own: str, body: Json) -> str | None:
        if own:
            if own in str(self.vms):
                return "The image is in use."
            del self.images[own]
            return None
        fetched = urllib3.request("GET", body["source"]["url"], retries=False)
        if fetched.status != 200:
            return f"The URL answered {fetched.status}."
        own = str(uuid.uuid4())
        self.images[own] = {"extId": own, "name": body["name"], "type": body["type"], "sizeBytes": len(fetched.data)}
        return None

    def _start(self, vm: Json) -> None:
        """From the first device in its order that has something to start."""
        image = next((each["name"] for own, each in self.images.items() if own in str(vm.get("cdRoms"))), "")
        found = {"DISK": self._servers[vm["extId"]].start_from_disk(), "CDROM": image}
        self.started_from.append(next(filter(None, map(found.get, vm["bootConfig"]["bootOrder"])), ""))

    def _change_vm(self, vm: Json, rest: str, body: Json) -> str | None:
        server = self._servers[vm["extId"]]
        if rest.endswith("shutdown"):
            # The task ends when the guest has been asked.
            if not server.hangs:
                self.later(self.seconds, lambda: self._change_vm(vm, "power-off", {}))
            return None
        if rest.endswith(("power-on", "power-off")):
            state = rest.rpartition("-")[2].upper()
            before, vm["powerState"] = vm["powerState"], state
            if (before, state) == ("OFF", "ON"):
                self._start(vm)
            elif state == "OFF":
                server.power_off()
            return f"The VM is already {state}." if before == state else None
        if rest.endswith("insert"):
            vm["cdRoms"][0] |= body
        elif rest.endswith("eject"):
            del vm["cdRoms"][0]["backingInfo"]
        elif vm["powerState"] == "ON":
            return "That cannot be changed while the VM is on."
        elif rest:
            vm["cdRoms"] = [body | {"extId": str(uuid.uuid4())}]
        else:
            vm.clear()
            vm.update(body)
        return None
