"""A BMC that answers reads from the recording of a real one. No write was recorded, so those answers are ours."""

from __future__ import annotations

import json
from pathlib import Path

from flask import Response, request

from .. import Json
from ..context import Context
from ..web import Service, reply
from .later import Later

_MOUNT_SECONDS = 8


class RecordedBmc(Service):
    """It takes a write only where the recording offers one. `starts` has the boot override and images of each start."""

    def __init__(self, context: Context, recording: Path) -> None:
        super().__init__(context, f"bmc-{recording.stem}")
        self.tree: dict[str, Json] = {
            path.rstrip("/"): each for path, each in json.loads(recording.read_text()).items()
        }
        self.system = next(each for each in self.tree.values() if "Boot" in each and "Actions" in each)
        self.starts: list[tuple[str, str, list[str]]] = []
        self._override: Json = {}
        self.later = Later(self)
        self.app.route("/<path:path>", methods=["GET", "POST", "PATCH"])(self._handle)

    def macs(self) -> list[str]:
        return [each["MACAddress"].lower() for path, each in self.tree.items() if "/EthernetInterfaces/" in path]

    def images(self) -> list[str]:
        return [each["Image"] for each in self.tree.values() if each.get("Inserted")]

    def _handle(self, path: str) -> Response:
        path, body = f"/{path}".rstrip("/"), request.get_json(silent=True) or {}
        if request.method == "POST":
            return self._act(path, body)
        if path not in self.tree:
            return reply({"error": {"message": "That was not recorded."}}, 404)
        document = self.tree[path]
        patchable = "Boot" in document or not document.get("Actions")
        if request.method == "GET":
            return reply(document, 200, {"Allow": "GET, PATCH" if patchable else "GET"})
        if not patchable:
            return reply(None, 405)
        if "Boot" in body:
            document["Boot"] |= body["Boot"]
            self._override |= body["Boot"]
        else:
            self._load(document, body["Image"])
        return reply(None, 204)

    def _act(self, path: str, body: Json) -> Response:
        for document in self.tree.values():
            for name, action in document.get("Actions", {}).items():
                if action.get("target", "").rstrip("/") == path:
                    if name == "#ComputerSystem.Reset":
                        self._reset(body["ResetType"])
                    else:
                        self._load(document, body.get("Image"))
                    return reply(None, 204)
        return reply(None, 405)

    def _load(self, slot: Json, image: str | None) -> None:
        slot |= {"Image": image, "Inserted": False}
        if not image:
            return
        self.later(_MOUNT_SECONDS, lambda: slot.update(Inserted=slot["Image"] == image))
        if actions := slot.get("Actions"):
            # A Supermicro offers it only for a slot that holds something.
            target = actions["#VirtualMedia.InsertMedia"]["target"].replace("InsertMedia", "EjectMedia")
            actions.setdefault("#VirtualMedia.EjectMedia", {"target": target})

    def _reset(self, kind: str) -> None:
        self.system["PowerState"] = "Off" if kind == "ForceOff" else "On"
        if kind != "ForceOff":
            target, enabled = (self._override.get(f"BootSourceOverride{end}", "") for end in ("Target", "Enabled"))
            self.starts.append((target, enabled, self.images()))
