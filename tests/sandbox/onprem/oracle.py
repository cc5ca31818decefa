"""Oracle Cloud's Core and Object Storage APIs, with one instance whose boot volume can be replaced."""

from __future__ import annotations

from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Response, jsonify, request

from .. import Json
from ..context import Context
from ..web import Service, reply
from .servers import Server

INSTANCE, IMAGE = "ocid1.instance.oc1.iad.sandbox", "ocid1.image.oc1.iad.sandbox"
_CORE = "/20160918"


class Oracle(Service):
    def __init__(self, context: Context, server: Server) -> None:
        super().__init__(context, "oci")
        source = {"sourceType": "image", "imageId": "ocid1.image.oc1.iad.linux"}
        self.instance: Json = {
            "id": INSTANCE,
            "displayName": "worker",
            "compartmentId": "own",
            "shape": "VM.Standard.E5.Flex",
        }
        self.instance |= {"lifecycleState": "RUNNING", "sourceDetails": source}
        self.objects: dict[str, bytes] = {}
        self.image: Json = {}
        self._mac = server.mac.upper()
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
        return (
            reply({"code": "NotAuthorizedOrNotFound", "message": "Not found."}, 404)
            if found is None
            else jsonify(found)
        )

    def _read(self, path: str) -> object:
        documents = {
            "/n": "tenant",
            f"/instances/{INSTANCE}": self.instance,
            "/vnicAttachments": [{"vnicId": "vnic", "lifecycleState": "ATTACHED"}],
            "/vnics/vnic": {"macAddress": self._mac},
            "/images": [self.image] if self.image else [],
            f"/images/{IMAGE}": self.image | {"lifecycleState": "AVAILABLE"} if self.image else None,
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
            return self.image
        elif name == "computeImageCapabilitySchemas":
            self.image["schema"] = body["schemaData"]
        elif "/shapes/" in path:
            self.image["shape"] = name
        elif name == IMAGE:
            self.image = {}
        elif name == INSTANCE and self.image.get("shape") == self.instance["shape"]:
            self.instance["sourceDetails"] = body["sourceDetails"]
        else:
            return None
        return {}
