"""Oracle Cloud's Core and Object Storage APIs, with one instance whose boot volume can be replaced."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Response, jsonify, request

from .. import Json
from ..context import Context
from ..web import Service, reply
from .later import Later
from .servers import Server

INSTANCE, IMAGE = "ocid1.instance.oc1.iad.sandbox", "ocid1.image.oc1.iad.sandbox"
_CORE, _LINUX = "/20160918", "ocid1.image.oc1.iad.linux"
_MODES = {
    "PARAVIRTUALIZED": {"bootVolumeType": "PARAVIRTUALIZED", "networkType": "PARAVIRTUALIZED"},
    "NATIVE": {"bootVolumeType": "ISCSI", "networkType": "VFIO"},
}


class Oracle(Service):
    """A work request takes `seconds`. `failures` has, by operation, the error with which the next one ends.

    Oracle documents the conditions of a replacement, but not the words in which it refuses one.
    """

    def __init__(self, context: Context, server: Server) -> None:
        super().__init__(context, "oci")
        source = {"sourceType": "image", "imageId": _LINUX}
        self.instance: Json = {
            "id": INSTANCE,
            "displayName": "worker",
            "compartmentId": "own",
            "shape": "VM.Standard.E5.Flex",
        }
        self.instance |= {"lifecycleState": "RUNNING", "sourceDetails": source}
        self.instance["launchOptions"] = _MODES["PARAVIRTUALIZED"] | {"firmware": "UEFI_64"}
        self.system, self.seconds, self.replacements = "Oracle Linux", 8.0, 0
        self.failures: dict[str, str] = {}
        self.work: dict[str, Json] = {}
        self._machine, self.later = server, Later(self)
        self.objects: dict[str, bytes] = {}
        self.image: Json = {}
        self.app.route("/<path:path>", methods=["GET", "POST", "PUT", "DELETE"])(self._handle)

    def settings(self, folder: Path) -> Json:
        form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        (folder / "oci.key").write_bytes(rsa.generate_private_key(65537, 2048).private_bytes(*form))
        user = f"user=ocid1.user.oc1..x\ntenancy=ocid1.tenancy.oc1..x\nfingerprint={':'.join(['aa'] * 16)}"
        (folder / "oci").write_text(f"[DEFAULT]\n{user}\nregion=us-ashburn-1\nkey_file={folder}/oci.key\n")
        return {
            "instance": INSTANCE,
            "bucket": "images",
            "config_file": str(folder / "oci"),
            "endpoint": self.url,
            "storage_endpoint": self.url,
        }

    def _handle(self, path: str) -> Response:
        path = f"/{path}".removeprefix(_CORE)
        if not request.headers.get("Authorization", "").startswith("Signature"):
            return reply({"code": "NotAuthenticated", "message": "The request is not signed."}, 401)
        found = self._read(path) if request.method == "GET" else self._write(path, request.get_json(silent=True) or {})
        if isinstance(found, Response):
            return found
        return (
            reply({"code": "NotAuthorizedOrNotFound", "message": "Not found."}, 404)
            if found is None
            else jsonify(found)
        )

    def _read(self, path: str) -> object:
        volumes = [
            {
                "attachmentType": "iscsi" if disk.kind == "iSCSI" else "paravirtualized",
                "displayName": disk.name,
                "lifecycleState": "ATTACHED",
            }
            for disk in self._machine.disks[1:]
        ]
        documents = {
            "/volumeAttachments": volumes,
            "/workRequests": [each for each in self.work.values() if each["of"] == request.args.get("resourceId")],
            **{f"/workRequests/{name}": each for name, each in self.work.items()},
            **{f"/workRequests/{name}/errors": each["errors"] for name, each in self.work.items()},
            f"/images/{_LINUX}": {"id": _LINUX, "operatingSystem": self.system},
            "/n": "tenant",
            f"/instances/{INSTANCE}": self.instance,
            "/vnicAttachments": [{"vnicId": "vnic", "lifecycleState": "ATTACHED"}],
            "/vnics/vnic": {"macAddress": self._machine.mac.upper()},
            "/images": [self.image] if self.image else [],
            f"/images/{IMAGE}": self.image or None,
            "/computeImageCapabilitySchemas": [{"id": "schema"}] if "schema" in self.image else [],
            "/computeGlobalImageCapabilitySchemas": [{"currentVersionName": "current"}],
        }
        return documents.get(path.rstrip("/"))

    def _write(self, path: str, body: Json) -> object:
        name = path.rpartition("/")[2]
        if path.startswith("/n/tenant/b/images/o/"):
            if request.method == "DELETE":
                return self.objects.pop(name, None) and {}
            self.objects[name] = request.get_data()
        elif name == "images" and body["imageSourceDetails"]["objectName"] in self.objects:
            self.image = body | {"id": IMAGE, "lifecycleState": "IMPORTING"}
            return self._begin("CreateImage", self.image, self._imported)
        elif name == "computeImageCapabilitySchemas":
            self.image["schema"] = body["schemaData"]
        elif "/shapes/" in path:
            self.image["shape"] = name
        elif name == IMAGE:
            self.image = {}
        elif name == INSTANCE and request.args.get("action") == "START":
            self.instance["lifecycleState"] = "RUNNING"
        elif name == INSTANCE and request.args.get("action") in ("SOFTSTOP", "STOP"):
            self.instance["lifecycleState"] = "STOPPING"
            self.later(self.seconds, self._stopped)
        elif name == INSTANCE:
            return self._replace(body["sourceDetails"])
        else:
            return None
        return {}

    def _stopped(self) -> None:
        self.instance["lifecycleState"] = "STOPPED"
        self._machine.power_off()

    def _imported(self, succeeded: bool) -> None:
        if self.image:
            self.image["lifecycleState"] = "AVAILABLE" if succeeded else "DELETED"

    def _replace(self, source: Json) -> Response:
        """The instance stops, and afterwards returns to the state that it had."""
        before = self.instance["lifecycleState"]
        if before not in ("RUNNING", "STOPPED"):
            return reply({"code": "Conflict", "message": "The instance is currently being modified."}, 409)
        firmware = self.image.get("schema", {}).get("Compute.Firmware", {}).get("defaultValue", "BIOS")
        conditions = {
            "The shape is not that of a virtual machine.": self.instance["shape"].startswith("VM."),
            "The operating system is not Linux.": self.system != "Windows",
            "The image is not compatible with the shape.": self.image.get("shape") == self.instance["shape"],
            "The image's launch options do not match.": self.instance["launchOptions"]
            == _MODES[self.image["launchMode"]] | {"firmware": firmware},
        }
        if unmet := [message for message, holds in conditions.items() if not holds]:
            return reply({"code": "InvalidParameter", "message": unmet[0]}, 400)

        def end(succeeded: bool) -> None:
            self.instance |= {"lifecycleState": before} | ({"sourceDetails": source} if succeeded else {})
            self.replacements += succeeded

        self.instance["lifecycleState"] = "STOPPING"
        return self._begin("UpdateInstance", self.instance, end)

    def _begin(self, operation: str, resource: Json, end: Callable[[bool], None]) -> Response:
        name, failure = f"ocid1.coreservicesworkrequest.oc1.iad.{len(self.work)}", self.failures.pop(operation, "")
        self.work[name] = {"id": name, "of": resource["id"], "operationType": operation, "errors": []}
        self.work[name] |= {"status": "IN_PROGRESS", "percentComplete": 30}

        def finish() -> None:
            errors = [{"code": "InternalError", "message": failure}] if failure else []
            self.work[name] |= {"status": "FAILED" if failure else "SUCCEEDED", "errors": errors}
            end(not failure)

        self.later(self.seconds, finish)
        return reply(resource, 200, {"opc-work-request-id": name})
