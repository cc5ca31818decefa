# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Certificates that are about to expire."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from .._clients.kube import SECRETS
from .._clients.kube_routes import ingress_certificates
from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.errors import needs
from .._core.text import timestamp
from .._kube_objects.nodes import annotations_of
from .._kube_objects.workloads import full_name
from .cluster import Inspected
from .faults import Fault, duration, findings

CERTIFICATES_VALID = Rule("certificates_valid", "No certificate of the API, the routers or the kubeconfig ends soon.")

# OpenShift renews its own certificates before 80% of their life has passed, and many of them live only 30 days.
NOTICE, LAST_SHARE = timedelta(days=30), 0.1
_ROTATED = "auth.openshift.io"


class _Certificate(NamedTuple):
    name: str
    title: str
    start: datetime
    end: datetime
    remedy: str


class _Metadata(TypedDict, total=False):
    name: str
    namespace: str
    annotations: dict[str, str]


class _Secret(TypedDict):
    metadata: _Metadata


def certificates(cluster: Inspected, *, rotated: bool) -> list[Check]:
    every = [*_supplied(cluster), *(_rotated(cluster) if rotated else ())]
    faults = []
    for each in every:
        left = each.end - cluster.now
        if left < timedelta():
            faults.append(Fault("fail", each.name, f"{each.title} expired at {timestamp(each.end)}.", each.remedy))
        elif left < min(NOTICE, (each.end - each.start) * LAST_SHARE):
            sentence = f"{each.title} expires in {duration(left)}, at {timestamp(each.end)}."
            faults.append(Fault("warn", each.name, sentence, each.remedy))
    return findings(CERTIFICATES_VALID, faults, f"No certificate is about to expire ({len(every)} checked).")


def _supplied(cluster: Inspected) -> Iterator[_Certificate]:
    """Those that an administrator may have supplied, which nothing renews."""
    with needs("cryptography"):
        from cryptography import x509

    def described(name: str, title: str, certificate: Any, remedy: str) -> _Certificate:
        return _Certificate(name, title, certificate.not_valid_before_utc, certificate.not_valid_after_utc, remedy)

    if serving := cluster.greeting.certificate:
        remedy = "If you supplied it, replace the Secret that spec.servingCerts of the APIServer names."
        yield described("api", "The API server's certificate", x509.load_der_x509_certificate(serving), remedy)
    if bundle := ingress_certificates(cluster.kube):
        remedy = "If you supplied it, replace the Secret that spec.defaultCertificate of the IngressController names."
        # The rest of the chain may hold an expired cross-signature that no client needs.
        first = x509.load_pem_x509_certificates(bundle.encode())[0]
        yield described("ingress", "The default certificate of the routers", first, remedy)
    if path := cluster.kube.configuration.cert_file:
        first = x509.load_pem_x509_certificates(Path(path).read_bytes())[0]
        own = described("kubeconfig", "The kubeconfig's client certificate", first, "Get a new kubeconfig.")
        is_short_lived = own.end - own.start <= timedelta(days=2)
        if not is_short_lived:
            yield own


def _rotated(cluster: Inspected) -> Iterator[_Certificate]:
    selector = f"{_ROTATED}/managed-certificate-type"
    remedy = "OpenShift should have renewed it. Check the operator of that namespace, and open a support case."
    secrets: list[Json] = cluster.kube.list_fields(SECRETS, _Secret, dict, labelSelector=selector)
    for secret in secrets:
        times = [annotations_of(secret).get(f"{_ROTATED}/certificate-not-{edge}") for edge in ("before", "after")]
        # The Secrets of earlier revisions stay, with the certificates that they had.
        is_revision = secret["metadata"]["name"].rpartition("-")[2].isdigit()
        if times[0] and times[1] and not is_revision:
            start, end = datetime.fromisoformat(times[0]), datetime.fromisoformat(times[1])
            yield _Certificate(full_name(secret), f"The certificate in Secret {full_name(secret)}", start, end, remedy)
