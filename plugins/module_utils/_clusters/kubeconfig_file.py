# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A kubeconfig file that shows whose it is."""

from __future__ import annotations

import base64
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from .._clients.kubeconfig_files import MAX_KUBECONFIG_BYTES
from .._core.checks import Check
from .._core.destination import owned
from .._core.dicts import Json, dig
from .._core.errors import InputError, needs
from .._core.files import write_atomically
from .._core.plan import Change, Kind, Plan
from .._core.run import Run
from .._core.text import timestamp

# The entry among a kubeconfig's `extensions` that shows it to be ours. `oc` keeps it when it edits the file.
EXTENSION = "runbook.openshift"
MODE = 0o600


@dataclass(frozen=True)
class Stored:
    """What is at `dest`. The rest is None unless the file is ours."""

    foreign: bool = False
    expires_at: str | None = None
    document: Json | None = None


def keep(run: Run, dest: Path, checks: list[Check], result: Json) -> Plan:
    mode = dest.stat().st_mode & 0o777
    loose = mode & ~MODE
    changes = [Change("update", Kind.KUBECONFIG, str(dest), {"mode": f"{mode:04o}"}, {"mode": "0600"})] if loose else []

    def apply() -> Json:
        for change in changes:
            dest.chmod(MODE)
            run.record_change(change)
        return result

    return Plan(checks, changes, result, apply)


def read(dest: Path, cluster_id: str) -> Stored:
    with needs("PyYAML"):
        import yaml

    try:
        if not dest.exists():
            return Stored()
        if dest.stat().st_size > MAX_KUBECONFIG_BYTES:
            return Stored(foreign=True)
        text = dest.read_bytes()
    except OSError as error:
        raise InputError(f"{dest} cannot be read ({error.strerror})", "Give dest as the path of a file.") from None
    if not text.strip():
        return Stored()
    try:
        document = yaml.safe_load(text)
        record = next(entry["extension"] for entry in document["extensions"] if entry["name"] == EXTENSION)
        servers = {entry["cluster"]["server"] for entry in document["clusters"]}
        expiry = record["expires_at"] and timestamp(datetime.fromisoformat(str(record["expires_at"])))
        ours = record["cluster_id"].lower() == cluster_id.lower() and len(servers) == 1
    except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError, StopIteration, RecursionError):
        return Stored(foreign=True)
    return Stored(expires_at=expiry, document=document) if ours else Stored(foreign=True)


def write(dest: Path, document: Json, cluster_id: str, expires_at: str | None) -> None:
    with needs("PyYAML"):
        import yaml

    record = {"version": 1, "cluster_id": cluster_id, "expires_at": expires_at}
    text = yaml.safe_dump({**document, "extensions": [{"name": EXTENSION, "extension": record}]})
    try:
        dest.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(dest, text, MODE)
    except OSError as error:
        raise InputError(f"{dest} cannot be written ({error.strerror})", "Give another dest.") from None


def ownership(dest: Path, stored: Stored) -> Check:
    return owned(dest, "a kubeconfig that this module wrote for this cluster", foreign=stored.foreign)


def certificate_expiry(document: Json) -> str | None:
    with needs("cryptography"):
        from cryptography import x509

    data = dig(document["users"][0], "user", "client-certificate-data")
    return timestamp(x509.load_pem_x509_certificate(base64.b64decode(data)).not_valid_after_utc) if data else None
