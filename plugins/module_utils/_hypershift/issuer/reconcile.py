# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `oidc_issuer`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..._azure.builder import Builder, location_of
from ..._azure.tags import owner
from ..._clients import azure_ids as ids
from ..._clients.azure_resources import STORAGE_API, Resources
from ..._core.checks import Check, Rule
from ..._core.destination import writable
from ..._core.dicts import Json, dig
from ..._core.errors import InputError, RunbookError
from ..._core.files import write_atomically
from ..._core.input_files import content_option
from ..._core.jobs import carry_out, changes_of
from ..._core.plan import LATER, Change, Kind, Plan
from ..._core.run import Run
from .keys import new_key, public_entry, read_signing_key
from .removal import plan_removal
from .storage import DISCOVERY, KEYS, Blob, Blobs, Names, OidcIssuerOptions, discovery_document, url_of

ACCOUNT = Rule("issuer_account", "The issuer's storage account has a free name, or exists and lets anyone read it.")
ISSUER_OWNED = Rule(
    "issuer_owned", "An issuer that is to be changed has our tag, and its documents can be read as JSON."
)
KEY_AT_HAND = Rule("signing_key", "The signing key of an issuer that exists is on this machine.", about_caller=True)
_OPTION = "signing_key"
_ACCOUNT = {
    "kind": "StorageV2",
    "sku": {"name": "Standard_LRS"},
    "properties": {"allowBlobPublicAccess": True, "minimumTlsVersion": "TLS1_2", "supportsHttpsTrafficOnly": True},
}


def plan_issuer(run: Run) -> Plan:
    options, azure = run.options(OidcIssuerOptions), Resources(run)
    names = Names.of(options, azure.subscription)
    if options["state"] == "absent":
        return plan_removal(run, azure, names)
    return _Issuer(run, azure, names).plan()


class _Issuer:
    def __init__(self, run: Run, azure: Resources, names: Names) -> None:
        self._run, self._azure, self._names = run, azure, names
        options = run.options(OidcIssuerOptions)
        given = run.given_options([_OPTION, content_option(_OPTION)])
        if not given:
            raise InputError(
                "signing_key was not given", "Give the file that has the private key, or is to get a new one."
            )
        self._path = None if content_option(_OPTION) in given else Path(given[_OPTION]).resolve()
        self._key = None if self._path and not self._path.exists() else read_signing_key(run.params, _OPTION)
        self._builder = Builder(run, azure, names.owner, location_of(options["location"]), options["tags"])
        self._builder.read([names.account.scope, names.account, names.container])
        self._account, self._container = self._builder.live[names.account], self._builder.live[names.container]
        self._url = url_of(self._account, names)
        self._blobs = {DISCOVERY: Blob(), KEYS: Blob()}
        if self._url and self._container and not self._closed():
            blobs = Blobs(run, azure, names, self._url)
            self._blobs = {name: blobs.read(name) for name in self._blobs}

    def plan(self) -> Plan:
        run, builder, names = self._run, self._builder, self._names
        account = builder.ensure(names.account, _ACCOUNT, builder.group(names.account.scope))
        builder.ensure(
            names.container, {"properties": {"publicAccess": "Container"}}, account, access="anyone may read"
        )
        # A second key would not help a cluster that has the first, and nobody would notice that the first is lost.
        creates_key = self._path if not (self._key or _entries(self._blobs[KEYS])) else None
        creation = [Change("create", Kind.SIGNING_KEY, str(creates_key), None, {"mode": "0600"})] if creates_key else []
        entry = public_entry(self._key) if self._key else {"kid": LATER} if creates_key else None
        publications = self._publications(self._url or f"https://{LATER}", self._blobs, entry)
        checks = [*self._checks(writes=bool(builder.jobs or publications)), *builder.checks()]
        if creates_key:
            checks.append(writable(creates_key, _OPTION))
        elif not self._key:
            summary = f"The issuer has a key, but there is no file {self._path}. No new key is made in its place."
            remedy = "Restore the file. A cluster that exists has its own copy, and only a new cluster needs the file."
            checks.append(KEY_AT_HAND.warned(summary, remedy))

        def apply() -> Json:
            if creates_key:
                self._create_key(creates_key)
                run.record_change(creation[0])
            run.waiter().finish({"issuer": carry_out(run, builder.jobs)})
            url = str(self._url or url_of(self._azure.get(names.account), names))
            own = public_entry(self._key) if self._key else None
            if publications:
                self._publish(Blobs(run, self._azure, names, url), own)
            return {"issuer_url": url, "key_id": dig(own, "kid")}

        changes = [*creation, *changes_of(builder.jobs), *(change for _, change, _ in publications)]
        return Plan(
            checks, changes, {"issuer_url": self._url or f"https://{LATER}", "key_id": dig(entry, "kid")}, apply
        )

    def _publications(self, url: str, blobs: dict[str, Blob], entry: Json | None) -> list[tuple[str, Change, Json]]:
        """Each blob's name, change and content. A key is only ever added."""
        due, published = [], _entries(blobs[KEYS])
        if entry and not any(entry.items() <= each.items() for each in published):
            old = [str(each.get("kid")) for each in published]
            change = self._change(KEYS, blobs[KEYS], {"keys": old}, {"keys": [*old, entry["kid"]]})
            due.append((KEYS, change, (blobs[KEYS].document or {}) | {"keys": [*published, entry]}))
        stored, wanted = blobs[DISCOVERY].document or {}, discovery_document(url)
        if any(stored.get(key) != wanted[key] for key in ("issuer", "jwks_uri")):
            change = self._change(DISCOVERY, blobs[DISCOVERY], {"issuer": stored.get("issuer")}, {"issuer": url})
            due.append((DISCOVERY, change, stored | wanted))
        return due

    def _change(self, name: str, blob: Blob, before: Json, after: Json) -> Change:
        title = f"{self._names.account.name}/{self._names.container.name}/{name}"
        return Change(
            "update" if blob.etag else "create", Kind.ISSUER_DOCUMENT, title, before if blob.etag else None, after
        )

    def _publish(self, blobs: Blobs, entry: Json | None) -> None:
        """They are read again, since another run may have added its key meanwhile."""
        stored = {name: blobs.read(name) for name in self._blobs}
        for name, change, document in self._publications(blobs.url, stored, entry):
            blobs.write(name, stored[name], document)
            self._run.record_change(change)

    def _create_key(self, path: Path) -> None:
        self._run.permit_write(f"a key to {path}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, new_key().decode(), 0o600, replace=False)
        except OSError as error:
            raise RunbookError(f"{path} cannot be written ({error.strerror})", "Give another signing_key.") from None
        self._key = read_signing_key(self._run.params, _OPTION)

    def _closed(self) -> str | None:
        """What keeps anonymous readers out."""
        if self._account and not self._account["properties"].get("allowBlobPublicAccess"):
            return f"Storage account {self._names.account.name}"
        if self._container and self._container["properties"].get("publicAccess") not in ("Container", "Blob"):
            return f"Blob container {self._names.container.name}"
        return None

    def _checks(self, *, writes: bool) -> Iterator[Check]:
        if not self._account:
            yield ACCOUNT.read(self._name_is_free)
        elif closed := self._closed():
            summary = f"{closed} allows no anonymous access, so Microsoft Entra ID cannot read the issuer's keys."
            yield ACCOUNT.failed(summary, "Allow that, or give another name.")
        elif writes and owner(self._account) != self._names.owner:
            summary = f"Storage account {self._names.account.short} lacks our tag, and this task would write to it."
            yield ISSUER_OWNED.failed(summary, f"To do that all the same, put {ISSUER_OWNED.id} in skip_checks.")
        elif damaged := [name for name, blob in self._blobs.items() if blob.etag and blob.document is None]:
            summary = f"{self._url}/{damaged[0]} is not JSON, and may hold a key that is in use."
            yield ISSUER_OWNED.failed(summary, f"Repair it. To overwrite it, put {ISSUER_OWNED.id} in skip_checks.")

    def _name_is_free(self) -> Check:
        name = self._names.account.name
        url = (
            f"/subscriptions/{self._azure.subscription}/providers/Microsoft.Storage/checkNameAvailability?{STORAGE_API}"
        )
        answer = self._azure.api.ask(f"check the name {name}", url, {"name": name, "type": ids.STORAGE_ACCOUNT})
        if answer["nameAvailable"]:
            return ACCOUNT.passed(f"No storage account has the name {name}.")
        remedy = "Give another storage_account_name. If the account is yours, give its resource_group_name."
        return ACCOUNT.failed(f"Azure refuses the name {name} for a storage account: {answer.get('message')}", remedy)


def _entries(keys: Blob) -> list[Json]:
    found = dig(keys.document, "keys")
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []
