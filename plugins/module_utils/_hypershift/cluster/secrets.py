# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The Secrets that a hosted cluster refers to. A key that was generated is never generated again."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from functools import partial

from ..._clients.kube import CONFIG_MAPS, SECRETS, Resource, secret_value
from ..._clients.management import Hosted
from ..._core.checks import Check, Rule
from ..._core.credential_files import read_pull_secret, same_content
from ..._core.dicts import Json, dig
from ..._core.errors import InputError, needs
from ..._core.input_files import given_bytes, public_keys
from ..._core.jobs import Job
from ..._core.plan import Change
from ..._kube_objects.nodes import labels_of
from ..._providers.rules import IMMUTABLE
from ..issuer.keys import modulus
from . import render
from .issuer import signing_key
from .render import Rendering
from .request import HostedClusterOptions

PULL_SECRET = Rule("pull_secret", "The pull secret can be read, and names a registry.")
SECRET_OWNED = Rule(
    "secret_owned", "A Secret or ConfigMap of the same name is the cluster's own, or has the same content."
)
KEYS_PRESENT = Rule("keys_present", "The generated keys of a cluster that exists are still there.")


class Secrets:
    """`references` has each field of the HostedCluster that names one."""

    def __init__(self, options: HostedClusterOptions, hosted: Hosted, rendering: Rendering, live: Json | None) -> None:
        self._hosted, self._rendering, self._live = hosted, rendering, live
        self._secrets = SECRETS.within(hosted.namespace)
        self.jobs: list[Job] = []
        self.checks: list[Check] = []
        self.references: dict[str, str] = {}
        self.signing_key = signing_key(hosted.kube.run)
        public = given_bytes(options, "ssh_key")
        if public and options["generate_ssh"]:
            raise InputError("ssh_key and generate_ssh exclude each other", "Give one of them.")

        self._pull_secret(options)
        if public:
            self._given(render.SSH_KEY, "id_rsa.pub", public_keys(public), same_content)
        elif options["generate_ssh"] or live:
            self._generated(render.SSH_KEY, _ssh_pair)
        if self.signing_key:
            self._given(render.SIGNING_KEY, "key", self.signing_key, lambda one, other: modulus(one) == modulus(other))
        if live or "encryption_key_id" not in rendering.settings:
            self._generated(render.ETCD_KEY, lambda: {"key": secrets.token_bytes(32)})
        if not live:
            owner = {"AZURE_SUBSCRIPTION_ID": "subscription_id", "AZURE_TENANT_ID": "tenant"}
            name = f"{hosted.name}-cloud-credentials"
            if not hosted.kube.get(self._secrets, name):
                self._create(
                    name, lambda: {key: rendering.settings[setting].encode() for key, setting in owner.items()}
                )
            self._trust_bundle(given_bytes(options, "additional_trust_bundle"))

    def _pull_secret(self, options: HostedClusterOptions) -> None:
        # So that the dry run does not report the same fault again.
        self._name(render.PULL_SECRET)
        try:
            data = read_pull_secret(options)
        except InputError as error:
            self.checks.append(PULL_SECRET.failed(error.cause, error.remedy))
            return
        if data:
            self.checks.append(PULL_SECRET.passed("The pull secret can be read."))
            self._given(render.PULL_SECRET, ".dockerconfigjson", data, same_content)
        elif not self._live:
            self.checks.append(PULL_SECRET.failed("No pull secret was given.", "Give pull_secret."))

    def _name(self, field: str) -> str | None:
        """A cluster that exists says itself what each is called, if it has one."""
        name: str | None = (
            dig(self._live, *field.split(".")) if self._live else render.secret_names(self._hosted.name)[field]
        )
        if name:
            self.references[field] = name
        return name

    def _find(self, field: str) -> tuple[str | None, Json | None]:
        name = self._name(field)
        return name, self._hosted.kube.get(self._secrets, name) if name else None

    def _given(self, field: str, key: str, data: bytes, same: Callable[[bytes, bytes], bool]) -> None:
        name, found = self._find(field)
        if name and not found:
            self._create(name, lambda: {key: data})
        elif same(secret_value(found, key) or b"", data):
            return
        elif not name or (self._live and field != render.PULL_SECRET):
            summary = f"{self._hosted} was made with another {field.split('.')[1]} than the task gives."
            self.checks.append(IMMUTABLE.failed(summary, "Give the one that it has, or leave the option out."))
        else:
            if labels_of(found or {}).get(render.INFRA_LABEL) != self._rendering.settings["infra_id"]:
                self.checks.append(_foreign(f"Secret {self._hosted.namespace}/{name}"))
            patch = {"data": self._rendering.secret(name, {key: data})["data"]}
            change = Change(
                "update",
                "Secret",
                f"{self._hosted.namespace}/{name}",
                {key: "(other content)"},
                {key: "(given content)"},
            )
            self.jobs.append(
                Job(
                    change,
                    lambda: self._hosted.kube.converge(
                        self._secrets, name, lambda now: now and now | {"data": now.get("data", {}) | patch["data"]}
                    ),
                )
            )

    def _generated(self, field: str, make: Callable[[], dict[str, bytes]]) -> None:
        name, found = self._find(field)
        if name and not found and self._live:
            self.checks.append(
                KEYS_PRESENT.failed(
                    f"Secret {self._hosted.namespace}/{name} is gone. "
                    "A new key would not open what the old one protects.",
                    "Restore it from a backup.",
                )
            )
        elif name and not found:
            self._create(name, make)

    def _create(self, name: str, make: Callable[[], dict[str, bytes]]) -> None:
        self._add("Secret", self._secrets, name, lambda: self._rendering.secret(name, make()))

    def _add(self, kind: str, resource: Resource, name: str, make: Callable[[], Json]) -> None:
        change = Change("create", kind, f"{self._hosted.namespace}/{name}", None, {})
        self.jobs.append(Job(change, partial(self._hosted.kube.converge, resource, name, lambda now: now or make())))

    def _trust_bundle(self, data: bytes | None) -> None:
        """All clusters of a namespace share its name."""
        if not data:
            return
        with needs("cryptography"):
            from cryptography import x509
            from cryptography.hazmat.primitives.serialization import Encoding

        try:
            bundle = b"".join(each.public_bytes(Encoding.PEM) for each in x509.load_pem_x509_certificates(data))
        except ValueError:
            raise InputError("additional_trust_bundle holds no certificates in PEM", "Check the file.") from None
        maps, name = CONFIG_MAPS.within(self._hosted.namespace), render.TRUST_BUNDLE
        self.references["spec.additionalTrustBundle.name"] = name
        if not (found := self._hosted.kube.get(maps, name)):
            self._add("ConfigMap", maps, name, lambda: self._rendering.trust_bundle(bundle.decode()))
        elif not any(
            same_content((dig(found, "data", "ca-bundle.crt") or "").encode(), each) for each in (data, bundle)
        ):
            self.checks.append(_foreign(f"ConfigMap {self._hosted.namespace}/{name}"))


def _foreign(what: str) -> Check:
    return SECRET_OWNED.failed(
        f"{what} has other content, and was not made for this cluster.", "Give that content, or use another namespace."
    )


def _ssh_pair() -> dict[str, bytes]:
    with needs("cryptography"):
        from cryptography.hazmat.primitives import serialization as form
        from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, 4096)
    return {
        "id_rsa": key.private_bytes(form.Encoding.PEM, form.PrivateFormat.TraditionalOpenSSL, form.NoEncryption()),
        "id_rsa.pub": key.public_key().public_bytes(form.Encoding.OpenSSH, form.PublicFormat.OpenSSH) + b"\n",
    }
