# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Where an OIDC issuer lies in Azure Storage, and the two documents that it publishes there."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Literal, TypedDict

from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.azure_resources import STORAGE_API, Resources
from ..._clients.https import Https
from ..._core.dicts import Json, dig
from ..._core.errors import ApiError, InputError
from ..._core.run import Run
from ..._core.text import timestamp

DISCOVERY, KEYS = ".well-known/openid-configuration", "openid/v1/jwks"
_REMEDIES = {
    "PublicAccessNotPermitted": "Allow anonymous access to the account's blobs, which Microsoft Entra ID needs.",
    "KeyBasedAuthenticationNotPermitted": "Allow shared key access on the storage account while this task runs.",
    "AuthorizationFailure": "Allow access to the storage account from all networks, which Microsoft Entra ID needs.",
    "ConditionNotMet": "Something else has changed it meanwhile. Run again.",
}


class OidcIssuerOptions(TypedDict):
    name: str | None
    cluster: str | None
    infra_id: str | None
    location: str | None
    resource_group_name: str | None
    storage_account_name: str | None
    blob_container_name: str | None
    signing_key: str | None
    tags: Json | None
    state: Literal["present", "absent"]


@dataclass(frozen=True)
class Names:
    """Those that ccoctl gives."""

    owner: str
    account: ResourceId
    container: ResourceId

    @classmethod
    def of(cls, options: OidcIssuerOptions, subscription: str) -> Names:
        name = (options["name"] or "").strip().lower() or _name_for_cluster(options, subscription)
        account = (options["storage_account_name"] or "").strip().lower() or name
        container = (options["blob_container_name"] or "").strip().lower() or name
        if not re.fullmatch(r"[a-z0-9]{3,24}", account):
            remedy = "Give name, or storage_account_name, as 3 to 24 letters and digits."
            raise InputError(f"A storage account cannot be named '{account}'", remedy)
        if not re.fullmatch(r"(?=.{3,63}$)[a-z0-9]+(-[a-z0-9]+)*", container):
            remedy = "Give name, or blob_container_name, as 3 to 63 letters, digits and single inner hyphens."
            raise InputError(f"A blob container cannot be named '{container}'", remedy)
        group = ResourceId(subscription, (options["resource_group_name"] or "").strip() or f"{name}-oidc")
        own = group.child(ids.STORAGE_ACCOUNT, account)
        return cls(f"{name}/oidc_issuer", own, own.child(ids.BLOB_SERVICE, "default").child(ids.CONTAINER, container))


def _name_for_cluster(options: OidcIssuerOptions, subscription: str) -> str:
    """A storage account's name must be the only one in all of Azure."""
    cluster = (options["cluster"] or "").strip().lower()
    if not cluster:
        raise InputError("The issuer has no name", "Give name, or cluster to derive one from.")
    infra_id = (options["infra_id"] or "").strip().lower() or cluster
    digest = hashlib.sha256(f"{subscription}/{cluster}/{infra_id}".encode()).hexdigest()
    return re.sub(r"[^a-z0-9]", "", cluster)[:14] + digest[:10]


def url_of(account: Json | None, names: Names) -> str | None:
    """None until the account is ready. Its address depends on the cloud."""
    endpoint = dig(account, "properties", "primaryEndpoints", "blob")
    return f"{endpoint.rstrip('/')}/{names.container.name}" if endpoint else None


def discovery_document(url: str) -> Json:
    return {
        "issuer": url,
        "jwks_uri": f"{url}/{KEYS}",
        "response_types_supported": ["id_token"],
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["RS256"],
    }


@dataclass(frozen=True)
class Blob:
    """`document` is None if it is not JSON, and `etag` is None if there is no such blob."""

    document: Json | None = None
    etag: str | None = None


class Blobs:
    """They are read as Microsoft Entra ID reads them, with no sign-in."""

    def __init__(self, run: Run, azure: Resources, names: Names, url: str) -> None:
        self._run, self._azure, self._names, self.url = run, azure, names, url
        self._web = Https(azure.settings.get("azure_ca_cert"), "azure_ca_cert")

    def read(self, name: str) -> Blob:
        status, document, headers = self._web.exchange_whole("GET", f"{self.url}/{name}", repeat=True)
        if status == 404:
            return Blob()
        if status != 200:
            raise _refusal(f"read {self.url}/{name}", status, headers)
        return Blob(document if isinstance(document, dict) else None, headers.get("ETag", "*"))

    def write(self, name: str, old: Blob, document: Json) -> None:
        """Only while the blob is still as it was read."""
        self._run.permit_write(f"PUT {self.url}/{name}")
        condition = {"If-Match": old.etag} if old.etag else {"If-None-Match": "*"}
        request = {"json": document, "headers": {"x-ms-blob-type": "BlockBlob", **condition}}
        status, _, headers = self._web.exchange_whole(
            "PUT", f"{self.url}/{name}?{self._signature}", repeat=True, **request
        )
        # The answer to a first try may have been lost.
        if status != 201 and self.read(name).document != document:
            raise _refusal(f"write {self.url}/{name}", status, headers)

    @cached_property
    def _signature(self) -> str:
        """A shared access signature for a few minutes, so that the account's key never leaves Azure."""
        wanted = {
            "signedServices": "b",
            "signedResourceTypes": "o",
            "signedPermission": "cw",
            "signedProtocol": "https",
        }
        wanted["signedExpiry"] = timestamp(datetime.now(UTC) + timedelta(minutes=30))
        url = f"{self._names.account}/ListAccountSas?{STORAGE_API}"
        token: str = self._azure.api.ask(f"get a signature for {self._names.account.name}", url, wanted)[
            "accountSasToken"
        ]
        self._run.secrets.add(token)
        return token


def _refusal(doing: str, status: int, headers: Json) -> ApiError:
    code = headers.get("x-ms-error-code") or f"http_{status}"
    remedy = _REMEDIES.get(code, "Run again, and see Azure's service health if this persists.")
    return ApiError(f"Could not {doing}: Azure Storage answered {status} {code}", remedy, code=code, status=status)
