# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""An issuer's RSA key, and the form in which the issuer publishes its public half."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Mapping
from typing import Any

from ..._core.dicts import Json
from ..._core.errors import InputError, needs
from ..._core.input_files import given_bytes


def read_signing_key(params: Mapping[str, Any], option: str) -> bytes | None:
    """The key in PEM with plain line ends, however it was saved."""
    if (data := given_bytes(params, option)) is None:
        return None
    if not (key := _load(data)):
        raise InputError(
            f"{option} is not an RSA private key in PEM, or has a password", "Give the issuer's private key."
        )
    return _pem(key)


def new_key(bits: int = 4096) -> bytes:
    with needs("cryptography"):
        from cryptography.hazmat.primitives.asymmetric import rsa

    return _pem(rsa.generate_private_key(65537, bits))


def modulus(data: bytes) -> int | None:
    key = _load(data)
    return key.public_key().public_numbers().n if key else None


def public_entry(data: bytes) -> Json:
    """A JSON Web Key. The Kubernetes API server derives the same `kid`, and writes it into each token."""
    with needs("cryptography"):
        from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    public = _load(data).public_key()
    kid = _base64url(hashlib.sha256(public.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest())
    numbers = {"n": public.public_numbers().n, "e": public.public_numbers().e}
    encoded = {name: _base64url(number.to_bytes((number.bit_length() + 7) // 8)) for name, number in numbers.items()}
    return {"use": "sig", "kty": "RSA", "kid": kid, "alg": "RS256", **encoded}


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _pem(key: Any) -> bytes:
    with needs("cryptography"):
        from cryptography.hazmat.primitives import serialization as pem

    return bytes(key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.TraditionalOpenSSL, pem.NoEncryption()))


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
