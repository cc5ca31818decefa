# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""An admin kubeconfig in a file, issued only when the file has none that still works."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypedDict

from .._clients.kube import NODES, Kube
from .._clients.kube_config import KubeTarget
from .._core.checks import Check, Rule
from .._core.destination import writable
from .._core.dicts import Json
from .._core.errors import ApiError, InputError
from .._core.plan import LATER, Change, Kind, Plan
from .._core.run import Run
from .._core.wait import Waiting
from .._providers.base import Issuer
from .._providers.registry import provider_of
from . import kubeconfig_file as file
from .hosted_kubeconfig import plan_hosted_kubeconfig
from .listing import state_check

CREDENTIAL_ACCEPTED = Rule("credential_accepted", "The cluster still accepts the credential in the file.")


class ClusterKubeconfigOptions(TypedDict):
    dest: str
    min_validity_minutes: int


def plan_kubeconfig(run: Run) -> Plan:
    options = run.options(ClusterKubeconfigOptions)
    dest = Path(options["dest"]).resolve()
    provider = provider_of(run)
    if hosted := provider.on_management_cluster():
        return plan_hosted_kubeconfig(run, hosted, dest)
    if not isinstance(provider, Issuer):
        raise InputError(f"{provider.title} issues no admin kubeconfig", provider.login_remedy)
    stored = file.read(dest, provider.cluster.id)
    checks = [file.ownership(dest, stored)]
    result = {"dest": str(dest), "server": provider.cluster.api_url, "expires_at": stored.expires_at}
    soon = datetime.now(UTC) + timedelta(minutes=options["min_validity_minutes"])
    if stored.expires_at and datetime.fromisoformat(stored.expires_at) > soon and (probe := _probe(run, dest)):
        return file.keep(run, dest, [*checks, probe], result)

    before = {"expires_at": stored.expires_at} if dest.exists() else None
    after = {"cluster": provider.cluster.name, "mode": "0600", "expires_at": LATER}
    change = Change("update" if before else "create", Kind.KUBECONFIG, str(dest), before, after)

    def issue() -> Waiting[str]:
        document, result["expires_at"] = yield from provider.admin_kubeconfig()
        file.write(dest, document, provider.cluster.id, str(result["expires_at"]))
        run.record_change(change)
        return f"valid until {result['expires_at']}"

    def apply() -> Json:
        run.waiter().finish({"admin credential": issue()})
        return result

    checks += [state_check(provider, provider.cluster), writable(dest)]
    return Plan(checks, [change], {**result, "expires_at": None}, apply)


def _probe(run: Run, dest: Path) -> Check | None:
    """None when the credential has been revoked, which its date does not show."""
    try:
        Kube(run, KubeTarget({"kubeconfig": str(dest)})).get(NODES, "credential-probe")
    except ApiError as error:
        if error.status == 401:
            return None
        return CREDENTIAL_ACCEPTED.warned(f"The unexpired file was kept without a test. {error.cause}", error.remedy)
    return CREDENTIAL_ACCEPTED.passed("The cluster accepts the credential in the file.")
