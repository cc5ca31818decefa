# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""An admin kubeconfig. One for a file is issued only when the file has none that still works."""

from __future__ import annotations

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal, TypedDict

from .._clients.kube import NODES, Kube
from .._clients.kube_config import KubeTarget
from .._core.checks import Check, Rule
from .._core.destination import writable
from .._core.dicts import Json
from .._core.errors import ApiError, InputError, RunbookError
from .._core.plan import LATER, Change, Kind, Plan
from .._core.run import Run
from .._core.wait import Waiting
from .._providers.base import Issuer, Provider
from .._providers.registry import provider_of
from . import kubeconfig_file as file
from .access import same_server
from .hosted_kubeconfig import plan_hosted_kubeconfig
from .listing import state_check

CREDENTIAL_ACCEPTED = Rule("credential_accepted", "The cluster still accepts the credential in the file.")

# Where we choose a credential's life, it lasts this much longer than the task asks, so that the next run can keep it.
SPARE_LIFE = timedelta(hours=2)


class ClusterKubeconfigOptions(TypedDict):
    state: Literal["present", "absent"]
    dest: str | None
    min_validity_minutes: int
    missing_cluster_ok: bool


def plan_kubeconfig(run: Run) -> Plan:
    options = run.options(ClusterKubeconfigOptions)
    dest = Path(options["dest"]).resolve() if options["dest"] else None
    provider = provider_of(run)
    if options["missing_cluster_ok"] and _is_to_come(provider):
        nothing = {"dest": dest and str(dest), "server": None, "expires_at": None}
        return Plan([], [], nothing, lambda: nothing)
    hosted = provider.on_management_cluster()
    if options["state"] == "absent":
        return _plan_removal(run, provider, dest, str(hosted) if hosted else provider.cluster.id)
    if hosted:
        return plan_hosted_kubeconfig(run, hosted, dest)
    if not isinstance(provider, Issuer):
        raise InputError(f"{provider.title} issues no admin kubeconfig", provider.login_remedy)
    stored = file.read(dest, provider.cluster.id) if dest else file.Stored()
    checks = [file.ownership(dest, stored)] if dest else []
    result: Json = {"dest": dest and str(dest), "server": provider.cluster.api_url, "expires_at": stored.expires_at}
    needed = timedelta(minutes=options["min_validity_minutes"])
    lasts = stored.expires_at and datetime.fromisoformat(stored.expires_at) > datetime.now(UTC) + needed
    # A cluster that was deleted and created again has its old name, and another address.
    is_same = stored.document and same_server(
        stored.document["clusters"][0]["cluster"]["server"], provider.cluster.api_url
    )
    if dest and lasts and is_same and (probe := _probe(run, dest)):
        return file.keep(run, dest, [*checks, probe], result)

    issuance = provider.issuance(needed + SPARE_LIFE)
    before = {"expires_at": stored.expires_at} if dest and dest.exists() else None
    after = {"cluster": provider.cluster.name, **({"mode": "0600"} if dest else {}), "expires_at": LATER}
    change = Change("update" if before else "create", Kind.KUBECONFIG, str(dest or "in memory"), before, after)

    def issue() -> Waiting[str]:
        document, result["expires_at"] = yield from issuance.issue()
        if dest:
            file.write(dest, document, provider.cluster.id, result["expires_at"])
        else:
            result["kubeconfig"] = json.dumps(document)
        run.record_change(change)
        return f"valid until {result['expires_at']}"

    def apply() -> Json:
        run.waiter().finish({"admin credential": issue()})
        return result

    checks += [state_check(provider, provider.cluster), *issuance.checks, *([writable(dest)] if dest else [])]
    return Plan(checks, [*issuance.changes, change], {**result, "expires_at": None}, apply)


def _is_to_come(provider: Provider) -> bool:
    try:
        cluster = provider.cluster
    except RunbookError as error:
        if error.code in ("not_found", "ResourceGroupNotFound", "MissingSubscriptionRegistration"):
            return True
        raise
    return cluster.state == "creating" or not cluster.api_url


def _plan_removal(run: Run, provider: Provider, dest: Path | None, cluster_id: str) -> Plan:
    """A file that someone else wrote stays."""
    removal = provider.user_removal()
    stored = file.read(dest, cluster_id) if dest else file.Stored()
    deletion = Change("delete", Kind.KUBECONFIG, str(dest), {"expires_at": stored.expires_at}, None)
    result = {"dest": dest and str(dest), "server": None, "expires_at": None}

    def apply() -> Json:
        removal.remove()
        if dest and stored.document:
            dest.unlink()
            run.record_change(deletion)
        return result

    return Plan(removal.checks, [*removal.changes, *([deletion] if stored.document else [])], result, apply)


def _probe(run: Run, dest: Path) -> Check | None:
    """None when the credential has been revoked, which its date does not show."""
    try:
        Kube(run, KubeTarget({"kubeconfig": str(dest)})).get(NODES, "credential-probe")
    except ApiError as error:
        # The token of a user who was removed still signs in, with no rights.
        if error.status in (401, 403):
            return None
        return CREDENTIAL_ACCEPTED.warned(f"The unexpired file was kept without a test. {error.cause}", error.remedy)
    return CREDENTIAL_ACCEPTED.passed("The cluster accepts the credential in the file.")
