# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The admin credential: the service signs our request, and the private key never leaves this machine."""

from __future__ import annotations

import base64

from ..._core.dicts import Json
from ..._core.errors import needs


class AdminKey:
    def __init__(self) -> None:
        with needs("cryptography"):
            from cryptography import x509
            from cryptography.hazmat.primitives import hashes, serialization
            from cryptography.hazmat.primitives.asymmetric import rsa
        with needs("PyYAML"):
            import yaml

        key = rsa.generate_private_key(public_exponent=65537, key_size=4096)
        # The service accepts this subject and no other.
        subject = x509.Name.from_rfc4514_string("CN=system:customer-break-glass:system-admin,O=system:masters")
        request = x509.CertificateSigningRequestBuilder().subject_name(subject).sign(key, hashes.SHA256())
        pem = serialization.Encoding.PEM
        self.signing_request = request.public_bytes(pem).decode()
        self._key = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        self._parse = yaml.safe_load

    def complete(self, kubeconfig: str) -> Json:
        """The service's kubeconfig, which is unusable as it comes, with the key added."""
        document: Json = self._parse(kubeconfig)
        for entry in document["users"]:
            entry["user"]["client-key-data"] = base64.b64encode(self._key).decode()
        return document
