# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The two Secrets that go into an ARO HCP cluster through its own API: the pull secret, and that of the console."""

from __future__ import annotations

import base64
import json
from datetime import timedelta

from .._clients.kube import SECRETS, Kube, secret_value
from .._clients.kube_config import KubeTarget
from .._clients.kube_tunnel import NAMING_OPTIONS
from .._clusters.access import CLUSTER_ACCESS, connect
from .._clusters.additional_pull_secret import Merge, merge_change
from .._clusters.kata_pull_secret import given_entries
from .._core.checks import Check
from .._core.dicts import Json
from .._core.errors import ApiError
from .._core.plan import Change
from .._core.run import Run
from .._core.wait import Waiting, once_readable
from .._providers.aro_hcp.provider import AroHcp
from .external_auth import CONSOLE_NAMESPACE, ExternalAuth

_CONFIG_SECRETS, _KEY = SECRETS.within("openshift-config"), "clientSecret"


class Secrets:
    """Without a kubeconfig that works, both count as missing, and a real run gets an admin credential for itself."""

    def __init__(self, run: Run, provider: AroHcp, auth: ExternalAuth | None, *, is_ready: bool) -> None:
        self._run, self._provider = run, provider
        self._registries = given_entries(run, "pull_secret")
        self._console = auth.console_secret.encode() if auth else b""
        self._name = f"{auth.name}-console-{CONSOLE_NAMESPACE}" if auth else ""
        if self._console:
            run.secrets.add(base64.b64encode(self._console).decode())
        self._kube: Kube | None = None
        self.checks: list[Check] = []
        self.changes = list(filter(None, [merge_change(run, self._registries), self._console_change(None)]))
        if self.changes and is_ready:
            self._compare()

    def write(self) -> Waiting[str]:
        if not self.changes:
            return ""
        kube = self._kube
        if not kube:
            document, _ = yield from self._provider.issuance(timedelta(hours=1)).issue()
            kube = Kube(self._run, KubeTarget({"kubeconfig_content": json.dumps(document)}))
        # The API server restarts after a change of the external auth.
        yield from once_readable(lambda: self._write(kube))
        return "written"

    def _compare(self) -> None:
        access = connect(self._run, self._provider)
        # The environment may name another cluster. The run that created this one did not mind, so its rerun must not.
        if self._run.given_options(NAMING_OPTIONS):
            self.checks += [check for check in access.checks if check.status == "fail"]
        reason = access.checks[0].summary
        if kube := access.kube:
            try:
                merge = Merge(self._run, kube, self._registries)
                console = self._console_change(self._console_secret(kube))
            except ApiError as error:
                reason = error.cause
            else:
                self._kube, self.changes = kube, list(filter(None, [merge.change, console]))
                self.checks += merge.checks()
                return
        summary = f"The cluster's Secrets were not compared, so a real run gets an admin credential for that. {reason}"
        self.checks.append(CLUSTER_ACCESS.warned(summary, "Give kubeconfig (in roles: openshift_kubeconfig)."))

    def _write(self, kube: Kube) -> None:
        def wanted(live: Json | None) -> Json:
            secret = live or {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": self._name}}
            return secret | {"data": (secret.get("data") or {}) | {_KEY: base64.b64encode(self._console).decode()}}

        Merge(self._run, kube, self._registries).write()
        if change := self._console_change(self._console_secret(kube)):
            kube.converge(_CONFIG_SECRETS, self._name, wanted)
            self._run.record_change(change)

    def _console_secret(self, kube: Kube) -> bytes | None:
        return secret_value(kube.get(_CONFIG_SECRETS, self._name), _KEY) if self._console else None

    def _console_change(self, stored: bytes | None) -> Change | None:
        if not self._console or stored == self._console:
            return None
        return Change("merge", "secret", f"{_CONFIG_SECRETS.namespace}/{self._name}", None, {"keys": [_KEY]})
