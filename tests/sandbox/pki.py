"""Throwaway certificate authorities."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.types import CertificatePublicKeyTypes
from cryptography.x509.oid import NameOID

PEM = serialization.Encoding.PEM
WEEK = timedelta(days=7)


def subject(name: str, groups: Iterable[str] = ()) -> x509.Name:
    organisations = [x509.NameAttribute(NameOID.ORGANIZATION_NAME, group) for group in groups]
    return x509.Name([*organisations, x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _key_text(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.private_bytes(PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())


class Authority:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, subject(name)
        self._key = ec.generate_private_key(ec.SECP256R1())
        self.certificate, self.key = folder / f"{name}.crt", folder / f"{name}.key"
        usage = x509.KeyUsage(True, False, False, False, False, True, True, False, False)
        own = self._key.public_key()
        extensions = (x509.BasicConstraints(ca=True, path_length=None), usage)
        self.certificate.write_bytes(self.sign(self._name, own, WEEK, *extensions))
        self.key.write_bytes(_key_text(self._key))

    def sign(
        self, name: x509.Name, key: CertificatePublicKeyTypes, life: timedelta, *extensions: x509.ExtensionType
    ) -> bytes:
        now = datetime.now(UTC)
        builder = x509.CertificateBuilder(self._name, name, key, x509.random_serial_number())
        builder = builder.not_valid_before(now - timedelta(days=1)).not_valid_after(now + life)
        for extension in extensions:
            builder = builder.add_extension(extension, critical=not isinstance(extension, x509.SubjectAlternativeName))
        builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key), critical=False)
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key())
        return builder.add_extension(issuer, critical=False).sign(self._key, hashes.SHA256()).public_bytes(PEM)

    def issue(self, name: str, groups: Iterable[str] = (), life: timedelta = WEEK) -> tuple[Path, Path]:
        """The files of a certificate, good for a client or for a server on loopback, and of its key."""
        key = ec.generate_private_key(ec.SECP256R1())
        loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1")), x509.DNSName("localhost")])
        files = self._folder / f"{name}.crt", self._folder / f"{name}.key"
        files[0].write_bytes(self.sign(subject(name, groups), key.public_key(), life, loopback))
        files[1].write_bytes(_key_text(key))
        return files
