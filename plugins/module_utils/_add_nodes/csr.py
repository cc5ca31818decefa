# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether a certificate request is the one that an expected host would file."""

from __future__ import annotations

import base64
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cached_property
from typing import Any

from .._core.dicts import Json, dig
from .._core.errors import needs
from .._core.text import listing

CLIENT, SERVING = "client", "serving"

_SIGNERS = {"kubernetes.io/kube-apiserver-client-kubelet": CLIENT, "kubernetes.io/kubelet-serving": SERVING}
_NODE = "system:node:"
_BOOTSTRAPPER = "system:serviceaccount:openshift-machine-config-operator:node-bootstrapper"
_BOOTSTRAP_GROUPS = {
    "system:serviceaccounts",
    "system:serviceaccounts:openshift-machine-config-operator",
    "system:authenticated",
}
_USES = {CLIENT: "client auth", SERVING: "server auth"}


class Csr:
    """`kind` is None for one that is not a kubelet's."""

    def __init__(self, document: Json) -> None:
        self.document, self._spec = document, document["spec"]
        self.uid: str = document["metadata"]["uid"]
        self.name: str = document["metadata"]["name"]
        self.kind = _SIGNERS.get(self._spec["signerName"])
        self.filed_at: str = document["metadata"]["creationTimestamp"]
        self.verdicts = {each["type"]: each for each in dig(document, "status", "conditions") or []}
        self.pending, self.issued = not self.verdicts, bool(dig(document, "status", "certificate"))

    @cached_property
    def node(self) -> str | None:
        """The node that it asks for, if it can be read."""
        names = self._subject("2.5.4.3")
        return names[0].removeprefix(_NODE) if len(names) == 1 and names[0].startswith(_NODE) else None

    @property
    def from_node(self) -> bool:
        groups = set(self._spec.get("groups") or [])
        return (
            self._spec.get("username") == f"{_NODE}{self.node}" and {"system:nodes", "system:authenticated"} <= groups
        )

    @property
    def names(self) -> set[str]:
        """The DNS names and IP addresses that it asks for."""
        return {str(each.value).lower() for each in self._alternatives}

    @property
    def refused(self) -> Json | None:
        return self.verdicts.get("Denied") or self.verdicts.get("Failed")

    def client_faults(self, *, node_exists: bool, window: tuple[datetime, datetime]) -> Iterator[str]:
        if self._spec.get("username") != _BOOTSTRAPPER or set(self._spec.get("groups") or []) != _BOOTSTRAP_GROUPS:
            yield f"it comes from {self._spec.get('username')}, not from the node bootstrapper"
        if node_exists:
            yield "a node of that name exists"
        if self._alternatives:
            yield "a client certificate must have no alternative names"
        if not window[0] <= datetime.fromisoformat(self.filed_at) <= window[1]:
            yield f"it was filed at {self.filed_at}, outside csr_window_minutes of the boot"
        yield from self._common_faults()

    def serving_faults(
        self, *, registered_at: str | None, names: Collection[str], ips: Collection[str]
    ) -> Iterator[str]:
        with needs("cryptography"):
            from cryptography import x509

        if not self.from_node:
            yield f"it comes from {self._spec.get('username')}, not from that node"
        if not registered_at:
            yield "no node of that name exists"
        elif self.filed_at < registered_at:
            yield "it was filed before this node registered"
        own: dict[type, Collection[str]] = {x509.DNSName: names, x509.IPAddress: ips}
        if foreign := [
            str(each.value) for each in self._alternatives if str(each.value).lower() not in own.get(type(each), ())
        ]:
            yield f"it names {listing(foreign)}, which is not among the host's ips or dns_names"
        yield from self._common_faults()

    def _common_faults(self) -> Iterator[str]:
        if self._subject("2.5.4.10") != ["system:nodes"]:
            yield "its organisation is not system:nodes"
        if set(self._spec.get("usages") or []) - {"key encipherment"} != {"digital signature", _USES[self.kind or ""]}:
            yield f"it asks for the usages {listing(self._spec.get('usages') or [])}"

    @cached_property
    def _parsed(self) -> Any:
        with needs("cryptography"):
            from cryptography import exceptions, x509

        try:
            request = x509.load_pem_x509_csr(base64.b64decode(self._spec["request"]))
            # Both are parsed only when asked for.
            return request.subject, list(request.extensions)
        except (
            ValueError,
            TypeError,
            x509.InvalidVersion,
            x509.DuplicateExtension,
            x509.UnsupportedGeneralNameType,
            exceptions.UnsupportedAlgorithm,
        ):
            return [], []

    def _subject(self, oid: str) -> list[str]:
        return [str(each.value) for each in self._parsed[0] if each.oid.dotted_string == oid] if self.kind else []

    @property
    def _alternatives(self) -> list[Any]:
        return [name for each in self._parsed[1] if each.oid.dotted_string == "2.5.29.17" for name in each.value]
