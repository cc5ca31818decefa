# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether an OIDC issuer will work. Azure accepts any, and a cluster's can never be changed."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Mapping
from typing import Any

from ..._clients.https import Https
from ..._core.checks import Check, Rule
from ..._core.dicts import dig
from ..._core.errors import InputError, needs
from ..._core.input_files import given_bytes

ISSUER = Rule(
    "oidc_issuer", "The issuer publishes a discovery document under its own address, and the signing key's public half."
)

KEY_OPTION = "sa_token_issuer_private_key_path"
_PUBLISH = "Publish the discovery document and the keys there first, as 'ccoctl azure create-oidc-issuer' does."


def issuer_url(given: str | None) -> str | None:
    """As given but for spaces, since Azure compares it letter by letter."""
    url = (given or "").strip()
    if url and not url.startswith("https://"):
        raise InputError(f"oidc_issuer_url cannot be '{url}'", "Give the issuer's https:// address.")
    return url or None


def read_signing_key(params: Mapping[str, Any]) -> bytes | None:
    """The key in PEM with plain line ends, however it was saved."""
    if (data := given_bytes(params, KEY_OPTION)) is None:
        return None
    with needs("cryptography"):
        from cryptography.hazmat.primitives import serialization as pem

    if not (key := _load(data)):
        raise InputError(
            f"{KEY_OPTION} is not an RSA private key in PEM, or has a password", "Give the issuer's private key."
        )
    return bytes(key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.TraditionalOpenSSL, pem.NoEncryption()))


def modulus(data: bytes) -> int | None:
    key = _load(data)
    return key.public_key().public_numbers().n if key else None


def check_issuer(url: str, key: bytes | None, ca_cert: str | None) -> Check:
    return ISSUER.read(_check, Https(ca_cert, "azure_ca_cert"), url, key)


def _check(web: Https, url: str, key: bytes | None) -> Check:
    address = f"{url.rstrip('/')}/.well-known/openid-configuration"
    status, discovery = web.exchange("GET", address, repeat=True)
    if status != 200 or not str(dig(discovery, "jwks_uri")).startswith("https://"):
        return ISSUER.failed(f"{address} is no OIDC discovery document (HTTP {status}).", _PUBLISH)
    if discovery.get("issuer") != url:
        return ISSUER.failed(
            f"The issuer calls itself {discovery.get('issuer')}, not {url}, "
            "and Azure compares the two letter by letter.",
            "Use that as oidc_issuer_url, or correct the document.",
        )
    status, published = web.exchange("GET", discovery["jwks_uri"], repeat=True)
    if status != 200 or not isinstance(keys := dig(published, "keys"), list) or not keys:
        return ISSUER.failed(f"{discovery['jwks_uri']} holds no keys (HTTP {status}).", _PUBLISH)
    if not key:
        return ISSUER.passed(f"The issuer {url} publishes its keys.")
    number = modulus(key) or 0
    own = _base64url(number.to_bytes((number.bit_length() + 7) // 8))
    if not (matching := [each for each in keys if str(dig(each, "n")).rstrip("=") == own]):
        return ISSUER.failed(
            f"The issuer {url} does not publish the signing key, so Azure would refuse every token of the cluster.",
            "Give the private key that the issuer was made with.",
        )
    if (kid := _key_id(key)) not in (each.get("kid") for each in matching):
        return ISSUER.failed(
            f"The issuer {url} publishes the signing key, but not under the ID by which the cluster's tokens name it.",
            f"Set that key's kid to {kid} in {discovery['jwks_uri']}.",
        )
    return ISSUER.passed(f"The issuer {url} publishes the signing key.")


def _key_id(data: bytes) -> str:
    """As the Kubernetes API server derives it."""
    with needs("cryptography"):
        from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    public = _load(data).public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return _base64url(hashlib.sha256(public).digest())


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _load(data: bytes) -> Any:
    with needs("cryptography"):
        from cryptography.exceptions import UnsupportedAlgorithm
        from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
        from cryptography.hazmat.primitives.serialization import load_pem_private_key

    try:
        key = load_pem_private_key(data, None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return None
    return key if isinstance(key, RSAPrivateKey) else None
