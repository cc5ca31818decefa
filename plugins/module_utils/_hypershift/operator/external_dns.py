# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What external-dns needs before `hypershift install` may set it up."""

from __future__ import annotations

from ..._core.checks import Check, Rule
from ..._core.dicts import Json
from ..._core.errors import InputError
from ..._core.input_files import parse
from ..._core.text import listing

EXTERNAL_DNS = Rule(
    "external_dns_settings", "external-dns has a provider, a domain, and credentials with the keys it reads."
)

_PLACE = ("tenantId", "subscriptionId", "resourceGroup")
_PRINCIPAL = ("aadClientId", "aadClientSecret")
_IDENTITY = ("useManagedIdentityExtension", "useWorkloadIdentityExtension")
_SPELLINGS = {key.lower(): key for key in (*_PLACE, *_PRINCIPAL, *_IDENTITY)}


def tidied(document: Json) -> Json:
    """A credentials file for Azure, with its keys as external-dns spells them."""
    return {
        _SPELLINGS.get(str(key).strip().lower(), key): value.strip() if isinstance(value, str) else value
        for key, value in document.items()
    }


def missing_keys(document: Json) -> list[str]:
    needed = _PLACE if any(map(document.get, _IDENTITY)) else _PLACE + _PRINCIPAL
    return [key for key in needed if not document.get(key)]


def complete(flags: dict[str, str]) -> Check:
    needed = ["external-dns-provider", "external-dns-domain-filter"]
    if flags.get("external-dns-provider") != "google":
        needed.append("external-dns-secret")
    if missing := [name.replace("-", "_").replace("secret", "credentials") for name in needed if name not in flags]:
        return EXTERNAL_DNS.failed("The settings of external-dns are not complete.", f"Give {' and '.join(missing)}.")
    return EXTERNAL_DNS.passed(f"external-dns manages {flags['external-dns-domain-filter']}.")


def usable(file: bytes | None, provider: str, secret: str) -> Check:
    if not file:
        return EXTERNAL_DNS.failed(
            f"There is no Secret {secret} with the key credentials.", "Create it, or give external_dns_credentials."
        )
    try:
        missing = missing_keys(parse(file, f"Secret {secret}")) if provider == "azure" else []
    except InputError as error:
        return EXTERNAL_DNS.failed(error.cause, error.remedy)
    if missing:
        return EXTERNAL_DNS.failed(
            f"The credentials of external-dns lack {listing(missing)}.",
            f"Its file is not like the operator's. It has the keys {listing(_PLACE + _PRINCIPAL)}, "
            "with the resource group of the DNS zone.",
        )
    return EXTERNAL_DNS.passed("external-dns has credentials that it can read.")
