# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""An admin kubeconfig in a file, issued only when the file has none that still works."""

from __future__ import annotations

import os
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from .._clients.kube import NODES, Kube
from .._clients.kube_config import MAX_KUBECONFIG_BYTES, KubeTarget
from .._core.checks import Check, Rule
from .._core.data import Json
from .._core.errors import ApiError, InputError, needs
from .._core.files import write_atomically
from .._core.plan import Change, Plan
from .._core.run import Run
from .._core.wait import Waiter, Waiting
from .._providers.base import Issuer, Provider
from .._providers.model import Cluster
from .._providers.registry import provider_of
from .listing import state_check

DEST_OWNED = Rule("dest_owned", "The file is missing, empty, or one that this module wrote for this cluster.")
DEST_WRITABLE = Rule("dest_writable", "The file's folder can be written.")
CREDENTIAL_ACCEPTED = Rule("credential_accepted", "The cluster still accepts the credential in the file.")

# The entry among a kubeconfig's `extensions` that shows it to be ours. `oc` keeps it when it edits the file.
EXTENSION = "runbook.openshift"
MODE = 0o600


@dataclass(frozen=True)
class Stored:
    """What is at `dest`. `expires_at` is None unless the file is ours."""

    foreign: bool = False
    expires_at: str | None = None


def plan_kubeconfig(run: Run) -> Plan:
    provider = provider_of(run)
    if not isinstance(provider, Issuer):
        raise InputError(
            f"{provider.title} issues no admin kubeconfig",
            "Sign in with 'oc login' (for a first admin: 'rosa create admin'), and give that kubeconfig.",
        )
    dest = Path(run.params["dest"]).resolve()
    stored = _read(dest, provider.cluster)
    checks = [_ownership(dest, stored)]
    result = {"dest": str(dest), "server": provider.cluster.api_url, "expires_at": stored.expires_at}
    soon = datetime.now(UTC) + timedelta(minutes=run.params["min_validity_minutes"])
    if stored.expires_at and datetime.fromisoformat(stored.expires_at) > soon and (probe := _probe(run, dest)):
        return _keep(run, dest, [*checks, probe], result)

    before = {"expires_at": stored.expires_at} if dest.exists() else None
    after = {"cluster": provider.cluster.name, "mode": "0600", "expires_at": "(known after apply)"}
    change = Change("update" if before else "create", "kubeconfig", str(dest), before, after)

    def issue() -> Waiting[str]:
        document, result["expires_at"] = yield from provider.admin_kubeconfig()
        _write(dest, document, provider, str(result["expires_at"]))
        run.made(change)
        return f"valid until {result['expires_at']}"

    def apply() -> Json:
        Waiter(run.say, run.params["wait_timeout"]).finish({"admin credential": issue()})
        return result

    checks += [state_check(provider.cluster), _writable(dest)]
    return Plan(checks, [change], {**result, "expires_at": None}, apply)


def _keep(run: Run, dest: Path, checks: list[Check], result: Json) -> Plan:
    mode = dest.stat().st_mode & 0o777
    loose = mode & ~MODE
    changes = [Change("update", "kubeconfig", str(dest), {"mode": f"{mode:04o}"}, {"mode": "0600"})] if loose else []

    def apply() -> Json:
        for change in changes:
            dest.chmod(MODE)
            run.made(change)
        return result

    return Plan(checks, changes, result, apply)


def _read(dest: Path, cluster: Cluster) -> Stored:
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
        expiry = datetime.fromisoformat(str(record["expires_at"]))
        ours = record["cluster_id"].lower() == cluster.id.lower() and len(servers) == 1
    except (yaml.YAMLError, LookupError, TypeError, ValueError, StopIteration, RecursionError):
        return Stored(foreign=True)
    return Stored(expires_at=_timestamp(expiry)) if ours else Stored(foreign=True)


def _write(dest: Path, document: Json, provider: Provider, expires_at: str) -> None:
    import yaml

    record = {"version": 1, "cluster_id": provider.cluster.id, "expires_at": expires_at}
    text = yaml.safe_dump({**document, "extensions": [{"name": EXTENSION, "extension": record}]})
    try:
        dest.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(dest, text, MODE)
    except OSError as error:
        raise InputError(f"{dest} cannot be written ({error.strerror})", "Give another dest.") from None


def _timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _probe(run: Run, dest: Path) -> Check | None:
    """None when the credential has been revoked, which its date does not show."""
    try:
        Kube(run, KubeTarget({"kubeconfig": str(dest)})).get(NODES, "credential-probe")
    except ApiError as error:
        if error.status == 401:
            return None
        return CREDENTIAL_ACCEPTED.warned(f"The unexpired file was kept without a test. {error.cause}", error.remedy)
    return CREDENTIAL_ACCEPTED.passed("The cluster accepts the credential in the file.")


def _ownership(dest: Path, stored: Stored) -> Check:
    if not stored.foreign:
        return DEST_OWNED.passed(f"{dest} holds nothing of anyone else's.")
    return DEST_OWNED.failed(
        f"{dest} holds something other than a kubeconfig that this module wrote for this cluster.",
        "Give another dest or, to overwrite it, put dest_owned in skip_checks.",
    )


def _writable(dest: Path) -> Check:
    folder = next(parent for parent in dest.parents if parent.exists())
    if folder.is_dir() and os.access(folder, os.W_OK):
        return DEST_WRITABLE.passed(f"{folder} can be written.")
    return DEST_WRITABLE.failed(f"{folder} is not a folder that can be written.", "Give another dest.")
