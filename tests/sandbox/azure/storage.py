# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Storage accounts in Resource Manager, and their blobs at an address of their own."""

from __future__ import annotations

import secrets
import uuid

from flask import Response, request

from .. import Json
from ..web import reply
from .arm import ArmError
from .store import Kind, Quick, Store

ACCOUNTS, CONTAINERS = "storageaccounts", "storageaccounts/blobservices/containers"


class Storage(Kind):
    deletes_at_once = True
    follow_by = "Location"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        # The content and the ETag of each, by `account/container/name`.
        self.blobs: dict[str, tuple[bytes, str]] = {}
        # The names that strangers have.
        self.taken = {"issuer"}
        self._signatures: dict[str, str] = {}
        store.kinds |= {ACCOUNTS: self, CONTAINERS: Container(store)}
        store.arm.route("POST", "/providers/Microsoft.Storage/checkNameAvailability", self._check_name)
        store.arm.route(
            "POST", "/resourceGroups/{}/providers/Microsoft.Storage/storageAccounts/{}/ListAccountSas", self._sign
        )
        store.arm.app.route("/blob/<account>/<container>/<path:name>", methods=["GET", "PUT"])(self._blob)

    def accept(self, path: str, body: Json) -> None:
        name = path.rpartition("/")[2]
        if self.store.get(path):
            return
        if name in self.taken or self._account(name):
            raise ArmError(409, "StorageAccountAlreadyTaken", f"The storage account named {name} is already taken.")
        body["properties"].setdefault("allowBlobPublicAccess", False)
        self.blobs = {key: blob for key, blob in self.blobs.items() if not key.startswith(f"{name}/")}

    def show(self, resource: Json) -> None:
        if resource["properties"]["provisioningState"] == "Succeeded":
            resource["properties"]["primaryEndpoints"] = {"blob": f"{self.store.arm.url}/blob/{resource['name']}/"}

    def _account(self, name: str) -> Json:
        return next((each for each in self.store.below("/subscriptions", ACCOUNTS) if each["name"] == name), {})

    def _check_name(self) -> Response:
        name = request.get_json()["name"]
        if name in self.taken or self._account(name):
            message = f"The storage account named {name} is already taken."
            return reply({"nameAvailable": False, "reason": "AlreadyExists", "message": message})
        return reply({"nameAvailable": True})

    def _sign(self, _group: str, account: str) -> Response:
        wanted, signature = request.get_json(), secrets.token_hex(20)
        if (
            "b" in wanted["signedServices"]
            and "o" in wanted["signedResourceTypes"]
            and "w" in wanted["signedPermission"]
        ):
            self._signatures[signature] = account
        return reply({"accountSasToken": f"sv=2015-04-05&sp={wanted['signedPermission']}&sig={signature}"})

    def _blob(self, account: str, container: str, name: str) -> Response:
        found, key = self._account(account), f"{account}/{container}/{name}"
        holder = self.store.get(f"{found['id']}/blobServices/default/containers/{container}") if found else {}
        if request.method == "PUT":
            return self._write(found, holder, key)
        if found and not found["properties"]["allowBlobPublicAccess"]:
            return _error(409, "PublicAccessNotPermitted")
        if not holder or holder["properties"].get("publicAccess", "None") == "None":
            return _error(404, "ResourceNotFound")
        if key not in self.blobs:
            return _error(404, "BlobNotFound")
        return Response(self.blobs[key][0], 200, {"ETag": self.blobs[key][1]}, mimetype="application/octet-stream")

    def _write(self, account: Json, container: Json, key: str) -> Response:
        etag = self.blobs.get(key, (b"", None))[1]
        if not account or self._signatures.get(request.args.get("sig", "")) != account["name"]:
            return _error(403, "AuthenticationFailed")
        if account["properties"].get("allowSharedKeyAccess") is False:
            return _error(403, "KeyBasedAuthenticationNotPermitted")
        if not container:
            return _error(404, "ContainerNotFound")
        if request.headers.get("x-ms-blob-type") != "BlockBlob":
            return _error(400, "MissingRequiredHeader")
        if etag and request.headers.get("If-None-Match") == "*":
            return _error(409, "BlobAlreadyExists")
        if request.headers.get("If-Match", etag) != etag:
            return _error(412, "ConditionNotMet")
        self.blobs[key] = request.get_data(), f'"{uuid.uuid4().hex}"'
        return Response("", 201)


class Container(Quick):
    def accept(self, path: str, body: Json) -> None:
        account = self.store.get("/".join(path.split("/")[:9]))["properties"]
        if account["provisioningState"] != "Succeeded":
            raise ArmError(409, "StorageAccountIsNotProvisioned", "The storage account is still being created.")
        if body["properties"].get("publicAccess", "None") != "None" and not account["allowBlobPublicAccess"]:
            raise ArmError(409, "PublicAccessNotPermitted", "Public access is not permitted on this storage account.")


def _error(status: int, code: str) -> Response:
    return Response(
        f"<Error><Code>{code}</Code></Error>", status, {"x-ms-error-code": code}, mimetype="application/xml"
    )
