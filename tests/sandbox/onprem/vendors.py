"""A Redfish BMC with one vendor's known quirks."""

from __future__ import annotations

from flask import Response, request

from .. import Json
from ..context import Context
from ..web import Service, reply
from .servers import Server

VENDORS = ("supermicro", "lenovo", "nvidia", "cisco", "hpe", "dell", "ami", "settings", "stubborn")
_ROOT = "/redfish/v1"
_SYSTEM, _MANAGER = f"{_ROOT}/Systems/1", f"{_ROOT}/Managers/1"
_TARGET, _ENABLED, _MODE = (f"BootSourceOverride{end}" for end in ("Target", "Enabled", "Mode"))


def _link(path: str) -> Json:
    return {"@odata.id": path}


def _members(*paths: str) -> Json:
    return {"Name": "Collection", "Members": list(map(_link, paths))}


def _refusal(status: int, kind: str, message: str = "", **more: object) -> Response:
    info = {"MessageId": f"Base.1.8.{kind}", "Message": message or kind, **more}
    return reply(
        {"error": {"code": info["MessageId"], "message": info["Message"], "@Message.ExtendedInfo": [info]}}, status
    )


class VendorBmc(Service):
    """The server is on, with someone's old image in its drive. `started_from` has what each start booted from."""

    def __init__(self, context: Context, server: Server, vendor: str) -> None:
        super().__init__(context, f"bmc-{vendor}")
        self.server, self.vendor, self.power = server, vendor, "On"
        self.boot: Json = {_TARGET: "None", _ENABLED: "Once" if vendor == "stubborn" else "Disabled", _MODE: "UEFI"}
        self.images: dict[str, str | None] = (
            {"1": None, "2": "http://192.0.2.9/old.iso"} if vendor == "cisco" else {"1": "http://192.0.2.9/old.iso"}
        )
        self.started_from: list[str | None] = []
        self._just_ejected = self._virtual_first = False
        self.app.route("/<path:path>", methods=["GET", "POST", "PATCH"])(self._handle)

    def _handle(self, path: str) -> Response:
        path = f"/{path}".rstrip("/")
        if path != _ROOT and getattr(request.authorization, "password", None) != "secret":
            return _refusal(401, "InsufficientPrivilege")
        if request.method == "GET":
            document = self._documents().get(path)
            headers = {"ETag": '"1"', "Allow": "GET, PATCH"}
            return (
                reply({"Id": "1", "Name": path, **_link(path), **document}, 200, headers)
                if document
                else _refusal(404, "NotFound")
            )
        body = request.get_json(silent=True)
        if request.method == "PATCH" and request.headers.get("If-Match") != '"1"':
            return _refusal(428, "PreconditionRequired")
        if "/VirtualMedia/" in path:
            slot = path.split("/VirtualMedia/")[1][0]
            refusal = self._insert(slot, body) if (body or {}).get("Image") else self._eject(slot, body)
        elif path.endswith("ImportSystemConfiguration"):
            self._virtual_first, refusal = 'FirstBootDevice">VCD-DVD' in (body or {})["ImportBuffer"], None
        elif path.endswith("Reset"):
            refusal = self._reset((body or {})["ResetType"])
        else:
            refusal = self._set_boot(path, (body or {})["Boot"])
        return refusal or reply(None, 204)

    def _documents(self) -> dict[str, Json]:
        media = f"{_SYSTEM if self.vendor == 'dell' else _MANAGER}/VirtualMedia"
        targets = ["Hdd", "Cd", *["UsbCd"] * (self.vendor == "supermicro")]
        resets = ["On", "ForceOff", *["ForceRestart"] * (self.vendor != "cisco")]
        system = {
            "Manufacturer": {"dell": "Dell Inc."}.get(self.vendor, self.vendor.title()),
            "UUID": self.server.uuid,
            "PowerState": self.power,
            "Boot": self.boot | {f"{_TARGET}@Redfish.AllowableValues": targets},
            "EthernetInterfaces": _link(f"{_SYSTEM}/EthernetInterfaces"),
            "Links": {"ManagedBy": [_link(_MANAGER)]},
            "Actions": {
                "#ComputerSystem.Reset": {"target": f"{_SYSTEM}/Reset", "ResetType@Redfish.AllowableValues": resets}
            },
        }
        manager: Json = {"Actions": {}}
        (system if self.vendor == "dell" else manager)["VirtualMedia"] = _link(media)
        if self.vendor == "dell":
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
            f"{_SYSTEM}/Settings": {"Boot": self.boot},
            f"{_SYSTEM}/EthernetInterfaces": _members(f"{_SYSTEM}/EthernetInterfaces/1"),
            f"{_SYSTEM}/EthernetInterfaces/1": {"MACAddress": self.server.mac.upper().replace(":", "-")},
            _MANAGER: manager,
            media: _members(*(f"{media}/{slot}" for slot in self.images)),
            **{f"{media}/{slot}": self._slot(f"{media}/{slot}", image) for slot, image in self.images.items()},
        }

    def _slot(self, path: str, image: str | None) -> Json:
        actions = {f"#VirtualMedia.{verb}Media": {"target": f"{path}/{verb}"} for verb in ("Insert", "Eject")}
        slot: Json = {
            "MediaTypes": ["DVD"] if self.vendor == "cisco" else ["CD", "DVD"],
            "Image": image,
            "Inserted": bool(image),
        }
        if self.vendor == "supermicro" and not image:
            slot = {"MediaTypes": ["CD"], "ConnectedVia": "NotConnected", "ImageName": "old.iso"}
        return slot | ({} if self.vendor == "lenovo" else {"Actions": actions})

    def _insert(self, slot: str, body: Json | None) -> Response | None:
        given, just_ejected, self._just_ejected = body or {}, self._just_ejected, False
        if self.images[slot] or (self.vendor == "cisco" and slot == "1"):
            return _refusal(400, "ActionNotSupported")
        if self.vendor == "supermicro" and given.keys() & {"Inserted", "WriteProtected"}:
            return _refusal(400, "PropertyUnknown")
        if self.vendor == "dell" and just_ejected:
            return _refusal(500, "InternalError")
        for name in ("TransferProtocolType", "UserName") if self.vendor == "nvidia" else ():
            if name not in given:
                return _refusal(
                    400, "ActionParameterMissing", f"The action requires the parameter {name}.", MessageArgs=[name]
                )
        self.images[slot] = given["Image"]
        return None

    def _eject(self, slot: str, body: Json | None) -> Response | None:
        if self.vendor == "hpe" and body is None:
            return _refusal(415, "UnsupportedMediaType")
        self.images[slot], self._just_ejected = None, True
        return None

    def _set_boot(self, path: str, boot: Json) -> Response | None:
        refused = {
            "hpe": self.power == "On" and "UnableToModifyDuringSystemPOST",
            "ami": boot.keys() != self.boot.keys() and "PropertyMissing",
            "settings": not path.endswith("Settings") and "PropertyNotWritable",
            "stubborn": boot.get(_ENABLED) == self.boot[_ENABLED] and "PropertyValueIncorrect",
        }
        if kind := refused.get(self.vendor):
            return _refusal(400, str(kind))
        self.boot |= boot
        return None

    def _reset(self, kind: str) -> Response | None:
        if (kind == "On") != (self.power == "Off"):
            return _refusal(409, "ActionNotSupported")
        self.power = "Off" if kind == "ForceOff" else "On"
        if self.power == "On":
            drive = "UsbCd" if self.vendor == "supermicro" else "Cd"
            once = (
                self._virtual_first
                if self.vendor == "dell"
                else (self.boot[_TARGET], self.boot[_ENABLED]) == (drive, "Once")
            )
            self.started_from.append(next(filter(None, self.images.values()), None) if once else "disk")
            self.boot |= {_TARGET: "None", _ENABLED: "Disabled"}
        return None
