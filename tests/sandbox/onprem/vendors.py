"""A Redfish BMC with one vendor's known quirks."""

from __future__ import annotations

from collections.abc import Callable

from flask import Response, request

from .. import Json
from ..context import Context
from ..web import Service, reply
from .later import Later
from .servers import Server

# The firmware of each iDRAC. Only with 6 and 7 is `Cd` the virtual drive.
_IDRACS = {"dell": "7.00.00.00", "idrac8": "2.86.86.86", "idrac10": "1.20.70.50"}
VENDORS = ("supermicro", "lenovo", "nvidia", "cisco", "hpe", *_IDRACS, "ami", "settings", "stubborn")
OLD_IMAGE = "http://192.0.2.9/old.iso"
_SLOTS = {"supermicro": 3, "lenovo": 10, "cisco": 2, "idrac10": 2}
_ROOT = "/redfish/v1"
_SYSTEM, _MANAGER, _TASKS = f"{_ROOT}/Systems/1", f"{_ROOT}/Managers/1", f"{_ROOT}/TaskService/Tasks"
_TARGET, _ENABLED, _MODE = (f"BootSourceOverride{end}" for end in ("Target", "Enabled", "Mode"))


def _link(path: str) -> Json:
    return {"@odata.id": path}


def _members(*paths: str) -> Json:
    return {"Name": "Collection", "Members": list(map(_link, paths))}


class VendorBmc(Service):
    """The server is on, with someone's old image in its drive.

    `started_from` has what each start booted from: an image, or the system on its disk. `seconds` is how long a slow
    drive or a task takes. Each task fails with `task_failure`, if that is set. An iDRAC refuses the next imports with
    the status and message ID of each entry of `busy`. A start that it has accepted comes after `start_seconds`.
    """

    def __init__(self, context: Context, server: Server, vendor: str) -> None:
        super().__init__(context, f"bmc-{vendor}")
        self.server, self.vendor, self.power = server, vendor, "On"
        self.boot: Json = {_TARGET: "None", _ENABLED: "Once" if vendor == "stubborn" else "Disabled", _MODE: "UEFI"}
        self.images: dict[str, str | None] = dict.fromkeys(str(slot + 1) for slot in range(_SLOTS.get(vendor, 1)))
        self.images["2" if vendor == "cisco" else "1"] = OLD_IMAGE
        self.started_from: list[str | None] = []
        self.seconds, self.task_failure, self.licensed = 8.0, "", True
        self.busy: list[tuple[int, str]] = []
        self.start_seconds = 0.0
        # Pairs of drives that the controller shows as one mirrored volume each.
        self.mirrors: list[tuple[str, str]] = []
        self._mounting: dict[str, str] = {}
        self._pending_boot: Json = {}
        self._tasks: dict[str, Json] = {}
        self._just_ejected = self._virtual_first = False
        self.later = Later(self)
        self.app.route("/<path:path>", methods=["GET", "POST", "PATCH"])(self._handle)

    def _handle(self, path: str) -> Response:
        path = f"/{path}".rstrip("/")
        if path != _ROOT and getattr(request.authorization, "password", None) != "secret":
            return self._refusal(401, "InsufficientPrivilege")
        if "/TaskService/" in path:
            return self._task(path)
        if request.method == "GET":
            document = self._documents().get(path)
            headers = {"ETag": '"1"', "Allow": "GET, PATCH" if self.vendor == "lenovo" else "GET"}
            return (
                reply({"Id": path.rpartition("/")[2], "Name": path, **_link(path), **document}, 200, headers)
                if document
                else self._refusal(404, "NotFound")
            )
        body = request.get_json(silent=True)
        if request.method == "PATCH" and request.headers.get("If-Match") != '"1"':
            return self._refusal(428, "PreconditionRequired")
        if "/VirtualMedia/" in path:
            slot = path.split("/VirtualMedia/")[1].partition("/")[0]
            answer = self._insert(slot, body or {}) if (body or {}).get("Image") else self._eject(slot, body)
        elif path.endswith("ImportSystemConfiguration"):
            answer = self._import(body or {})
        elif path.endswith("Reset"):
            answer = self._reset((body or {})["ResetType"])
        else:
            answer = self._set_boot(path, (body or {})["Boot"])
        return answer or reply(None, 204)

    def _refusal(self, status: int, kind: str, message: str = "", **more: object) -> Response:
        if self.vendor == "hpe":
            info: Json = {"MessageId": f"iLO.2.15.{kind}", **more}
            error = {"code": "iLO.0.10.ExtendedInfo", "message": "See @Message.ExtendedInfo for more information."}
        else:
            registry = "IDRAC.2.8" if self.vendor in _IDRACS else "Base.1.8"
            info = {"MessageId": f"{registry}.{kind}", "Message": message or kind, **more}
            error = {"code": info["MessageId"], "message": info["Message"]}
        return reply({"error": error | {"@Message.ExtendedInfo": [info]}}, status)

    def _documents(self) -> dict[str, Json]:
        dell = self.vendor in _IDRACS
        media = f"{_SYSTEM if dell else _MANAGER}/VirtualMedia"
        targets = ["Hdd", "Cd", *["UsbCd"] * (self.vendor == "supermicro")]
        resets = ["On", "ForceOff", "GracefulShutdown", *["ForceRestart"] * (self.vendor != "cisco")]
        system = {
            "Manufacturer": "Dell Inc." if dell else self.vendor.title(),
            "UUID": self.server.uuid,
            "PowerState": self.power,
            "Boot": self.boot | {f"{_TARGET}@Redfish.AllowableValues": targets},
            "EthernetInterfaces": _link(f"{_SYSTEM}/EthernetInterfaces"),
            "Links": {"ManagedBy": [_link(_MANAGER)]},
            "Actions": {
                "#ComputerSystem.Reset": {"target": f"{_SYSTEM}/Reset", "ResetType@Redfish.AllowableValues": resets}
            },
        }
        storage = "SimpleStorage" if self.vendor == "idrac8" else "Storage"
        system[storage] = _link(f"{_SYSTEM}/{storage}")
        manager: Json = {"Actions": {}, "FirmwareVersion": _IDRACS.get(self.vendor, "1.0")}
        (system if dell else manager)["VirtualMedia"] = _link(media)
        if dell:
            manager["Actions"]["Oem"] = {
                "#OemManager.ImportSystemConfiguration": {"target": f"{_MANAGER}/ImportSystemConfiguration"}
            }
        if self.vendor == "settings":
            system["@Redfish.Settings"] = {"SettingsObject": _link(f"{_SYSTEM}/Settings")}
        return {
            _ROOT: {
                "RedfishVersion": "1.6.0",
                "Systems": _link(f"{_ROOT}/Systems"),
                "Managers": _link(f"{_ROOT}/Managers"),
            },
            f"{_ROOT}/Systems": _members(_SYSTEM),
            _SYSTEM: system,
            f"{_SYSTEM}/Settings": {"Boot": self.boot | self._pending_boot},
            f"{_SYSTEM}/EthernetInterfaces": _members(f"{_SYSTEM}/EthernetInterfaces/1"),
            f"{_SYSTEM}/EthernetInterfaces/1": {"MACAddress": self.server.mac.upper().replace(":", "-")},
            _MANAGER: manager,
            media: _members(*(f"{media}/{slot}" for slot in self.images)),
            **{f"{media}/{slot}": self._slot(f"{media}/{slot}", slot) for slot in self.images},
            **self._storage(f"{_SYSTEM}/{storage}"),
        }

    def _storage(self, path: str) -> dict[str, Json]:
        """An empty bay is listed too."""
        drives: dict[str, Json] = {
            f"{path}/1/Drives/{disk.name}": {"Name": disk.name, "CapacityBytes": disk.size}
            for disk in self.server.disks
            if disk.kind == "local"
        }
        drives[f"{path}/1/Drives/bay"] = {"Name": "Empty Bay", "Status": {"State": "Absent"}}
        volumes = {
            f"{path}/1/Volumes/{pair[0]}": drives[f"{path}/1/Drives/{pair[0]}"]
            | {"Name": "mirror", "Links": {"Drives": [_link(f"{path}/1/Drives/{name}") for name in pair]}}
            for pair in self.mirrors
        }
        controller: Json = {"Drives": list(map(_link, drives)), "Volumes": _link(f"{path}/1/Volumes")}
        return {
            path: _members(f"{path}/1"),
            f"{path}/1": {"Devices": list(drives.values())} if "Simple" in path else controller,
            f"{path}/1/Volumes": _members(*volumes),
            **drives,
            **volumes,
        }

    def _slot(self, path: str, number: str) -> Json:
        image, verbs = self.images[number], ["Insert", "Eject"]
        slot: Json = {
            "MediaTypes": ["DVD"] if self.vendor == "cisco" else ["CD", "DVD"],
            "Image": image or self._mounting.get(number),
            "Inserted": bool(image),
        }
        if self.vendor == "supermicro" and not image:
            slot, verbs = {"MediaTypes": ["CD"], "ConnectedVia": "NotConnected", "ImageName": "old.iso"}, ["Insert"]
        actions = {f"#VirtualMedia.{verb}Media": {"target": f"{path}/{verb}"} for verb in verbs}
        return slot | ({} if self.vendor == "lenovo" else {"Actions": actions})

    def _insert(self, slot: str, given: Json) -> Response | None:
        just_ejected, self._just_ejected = self._just_ejected, False
        if not self.licensed:
            return self._refusal(400, "LicenseKeyRequired")
        if self.images[slot] or slot in self._mounting or (self.vendor == "cisco" and slot == "1"):
            return self._refusal(400, "ActionNotSupported")
        if self.vendor == "supermicro" and given.keys() & {"Inserted", "WriteProtected"}:
            return self._refusal(400, "PropertyUnknown")
        if self.vendor in _IDRACS and just_ejected:
            return self._refusal(500, "InternalError")
        for name in ("TransferProtocolType", "UserName") if self.vendor == "nvidia" else ():
            if name not in given:
                return self._refusal(
                    400, "ActionParameterMissing", f"The action requires the parameter {name}.", MessageArgs=[name]
                )
        if self.vendor == "supermicro":
            return self._begin(lambda: self.images.update({slot: given["Image"]}))
        if self.vendor == "lenovo":
            # `Inserted` lags behind `Image`.
            self._mounting[slot] = given["Image"]
            self.later(self.seconds, lambda: self.images.update({slot: self._mounting.pop(slot, None)}))
        else:
            self.images[slot] = given["Image"]
        return None

    def _eject(self, slot: str, body: Json | None) -> Response | None:
        if self.vendor == "hpe" and body is None:
            return self._refusal(415, "UnsupportedMediaType")
        self._mounting.pop(slot, None)
        if self.vendor == "ami":
            self.later(self.seconds, lambda: self.images.update({slot: None}))
        else:
            self.images[slot], self._just_ejected = None, True
        return None

    def _import(self, body: Json) -> Response:
        if self.vendor == "idrac10" and not isinstance(body["ShareParameters"]["Target"], list):
            return self._refusal(400, "PropertyValueTypeError", "The value for Target is of a different type.")
        if self.busy:
            return self._refusal(*self.busy.pop(0), "A job is running.", Resolution="Wait for it, or delete it.")
        wanted = 'FirstBootDevice">VCD-DVD' in body["ImportBuffer"]
        return self._begin(lambda: setattr(self, "_virtual_first", wanted))

    def _begin(self, work: Callable[[], object]) -> Response:
        name = f"JID_{len(self._tasks)}"
        self._tasks[name] = self._task_state("Running", "Running", "In progress.")

        def end() -> None:
            if self.task_failure:
                # A job that could apply only a part is a completed task.
                state = ("Completed", "CompletedWithErrors") if self.vendor == "idrac8" else ("Exception", "Failed")
                self._tasks[name] = self._task_state(*state, self.task_failure)
            else:
                work()
                self._tasks[name] = self._task_state("Completed", "Completed", "Done.")

        self.later(self.seconds, end)
        place = f"{_ROOT}/TaskService/TaskMonitors" if self.vendor == "idrac10" else _TASKS
        return reply(None, 202, {"Location": f"{place}/{name}"})

    def _task_state(self, state: str, job_state: str, message: str) -> Json:
        task: Json = {"TaskState": state, "PercentComplete": 20 if state == "Running" else 100}
        if self.vendor in _IDRACS:
            return task | {"Oem": {"Dell": {"JobState": job_state, "Message": message}}}
        return task | {"Messages": [{"Message": message}]}

    def _task(self, path: str) -> Response:
        """One that has failed answers 200 too. Its monitor then says nothing."""
        name = path.rpartition("/")[2]
        task = {"Id": name, "Name": "Task", **self._tasks[name]}
        if task["TaskState"] == "Running":
            return reply(task, 202)
        return reply(task) if path.startswith(f"{_TASKS}/") else reply(None, 204)

    def _set_boot(self, path: str, boot: Json) -> Response | None:
        refused = {
            "hpe": self.power == "On" and "UnableToModifyDuringSystemPOST",
            "ami": boot.keys() != self.boot.keys() and "PropertyMissing",
            "settings": not path.endswith("Settings") and "PropertyNotWritable",
            "stubborn": boot.get(_ENABLED) == self.boot[_ENABLED] and "PropertyValueIncorrect",
        }
        if kind := refused.get(self.vendor):
            return self._refusal(400, str(kind))
        (self._pending_boot if self.vendor == "settings" else self.boot).update(boot)
        return None

    def _go_off(self) -> None:
        self.power = "Off"
        self.server.power_off()

    def _reset(self, kind: str) -> Response | None:
        if (kind == "On") != (self.power == "Off"):
            return self._refusal(409, "ActionNotSupported")
        if kind == "GracefulShutdown":
            # The BMC only presses the power button.
            if not self.server.hangs:
                self.later(self.seconds, self._go_off)
        elif kind == "ForceOff":
            self._go_off()
        elif self.start_seconds:
            self.later(self.start_seconds, self._start)
        else:
            self._start()
        return None

    def _start(self) -> None:
        self.power = "On"
        boot, drive = self.boot | self._pending_boot, "UsbCd" if self.vendor == "supermicro" else "Cd"
        standard = (boot[_TARGET], boot[_ENABLED]) == (drive, "Once") and self.vendor not in ("idrac8", "idrac10")
        image = next(filter(None, self.images.values()), None) if standard or self._virtual_first else None
        self.started_from.append(image or self.server.start_from_disk())
        self.boot |= {_TARGET: "None", _ENABLED: "Disabled"}
        self._pending_boot, self._virtual_first = {}, False
