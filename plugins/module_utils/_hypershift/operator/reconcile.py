# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `hypershift_operator`."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

from ..._clients.kube import DEPLOYMENTS, Kube
from ..._clients.kube_lease import exclusively, lease_check
from ..._clients.management import LINK_SERVICES, open_management
from ..._clients.program import find_program, run_program, write_kubeconfig
from ..._core.checks import Check, Rule
from ..._core.credential_files import same_content
from ..._core.dicts import Json, dig
from ..._core.errors import ApiError, RunbookError
from ..._core.files import private_folder
from ..._core.plan import Change, Kind, Plan
from ..._core.run import Run
from ..._core.text import listing
from ..._core.versions import Version
from ..azure.management_network import ManagementNetwork, find_management_network
from . import external_dns
from .install_request import (
    IDENTITY_MODE,
    SECRET_MODE,
    STORED,
    TRUST_BUNDLE,
    HypershiftOperatorOptions,
    InstallRequest,
    about_external_dns,
)
from .installed import EXTERNAL_DNS, NAMESPACE, OPERATOR, Installed, stored_secret
from .release import UNKNOWN, matching, rank, release_in
from .rollout import is_up, rollout
from .sign_in import SIGN_IN, sign_in_checks

OPERATOR_OURS = Rule("operator_unmanaged", "Neither multicluster engine nor a managed service installs the operator.")
OPERATOR_KNOWN = Rule("operator_settings", "Every setting of the installed operator can be carried over.")
OPERATOR_PLATFORM = Rule(
    "operator_platform", "Private Link can be switched on: no other platform has it, and Azure's CRDs come."
)
OPERATOR_AUTH = Rule("operator_credentials", "The operator has exactly one way to sign in to Azure.")
PROGRAM = Rule(
    "hypershift_program",
    "`hypershift` is there, knows the flags, and is no older than the last one used.",
    about_caller=True,
)

KIND = Kind.OPERATOR
_DEPLOYMENTS = DEPLOYMENTS.within(NAMESPACE)
# Each Deployment reads its credentials only when it starts. This is set before they change, and cleared by the restart.
_RESTART = "runbook.openshift/restart-pending"
_CREDENTIALS = {OPERATOR: "azure-private-creds", EXTERNAL_DNS: "external-dns-credentials"}
# The settings that decide where and as whom the operator signs in.
_ABOUT_SIGN_IN = ("private-platform", "azure-private-", "azure-pls-", "AZURE_")


def plan_operator(run: Run) -> Plan:
    request, kube = InstallRequest.of(run.options(HypershiftOperatorOptions)), open_management(run)
    management_network, platform = find_management_network(kube)
    if not management_network:
        return Plan([platform], [], {"flags": {}}, lambda: {"flags": {}})

    def decide() -> _Install:
        installed = Installed.read(kube)
        return _Install(
            run,
            kube,
            management_network,
            request,
            installed,
            request.over(installed.flags, management_network.group_name),
        )

    first = decide()
    change = first.change()

    def apply() -> Json:
        awaited = first.deployments()
        if not change and all(map(is_up, awaited.values())):
            return {"flags": first.installed.flags}
        waiter = run.waiter()
        if change:
            with exclusively(kube, "operator", waiter):
                # Another run may have done it while we waited.
                decide().carry_out()
                decide().require_settled()
        if run.waits:
            waiter.finish({name: rollout(kube, name) for name in awaited})
        return {"flags": Installed.read(kube).flags}

    checks = [platform, *(first.checks() if change else [])]
    if change or "azure-private-creds" in request.files:
        checks += first.azure_checks()
    return Plan(checks, [change] if change else [], {"flags": first.flags}, apply)


@dataclass(frozen=True)
class _Program:
    release: Version
    flags: set[str]


@dataclass(frozen=True)
class _Install:
    run: Run
    kube: Kube
    management_network: ManagementNetwork
    request: InstallRequest
    installed: Installed
    flags: dict[str, str]

    def change(self) -> Change | None:
        name, old = f"{NAMESPACE}/{OPERATOR}", self.installed.flags
        if not self.installed.deployment:
            return Change("create", KIND, name, None, dict(self.flags))
        before, after = self._differences
        if not after and any(map(_restart_pending, self.deployments().values())):
            return Change("restart", KIND, name, {"credentials": "old"}, {"credentials": "new"})
        if not after and not self.kube.serves(LINK_SERVICES):
            before, after = {"azure-crds": "missing"}, {"azure-crds": "installed"}
        if not after:
            return None
        last, program = self.installed.release, self._program
        if isinstance(program, _Program) and rank(program.release) != rank(last):
            before = before | {"crds": "unknown" if last == UNKNOWN else last.series}
            after = after | {"crds": program.release.series}
        return Change("update", KIND, name, {key: old.get(key) for key in after} | before, after)

    def deployments(self) -> dict[str, Json | None]:
        """Those that the task answers for."""
        found, dns = {OPERATOR: self.installed.deployment}, self.installed.external_dns
        if _restart_pending(dns) or (self.request.names_external_dns and "external-dns-provider" in self.flags):
            found[EXTERNAL_DNS] = dns
        return found

    def checks(self) -> Iterator[Check]:
        yield OPERATOR_OURS.read(self._unmanaged)
        yield self._platform()
        yield OPERATOR_KNOWN.read(self._understood)
        yield OPERATOR_AUTH.read(self._credentials)
        if about_external_dns(self._differences[1]):
            yield external_dns.EXTERNAL_DNS.read(self._external_dns)
        yield PROGRAM.read(self._program_fits)
        if isinstance(self._program, _Program):
            image, old_image = self.flags.get("hypershift-image"), self.installed.flags.get("hypershift-image")
            yield matching(self._program.release, image, self.installed.release, old_image)
        yield lease_check(self.kube)

    def azure_checks(self) -> list[Check]:
        """A fault that is there already, such as a secret that has expired, is only a warning."""
        variables = self.installed.variables | self.request.variables
        file = self.request.files.get("azure-private-creds")
        try:
            checks = list(sign_in_checks(self.run, self.kube, self.management_network, self.flags, variables, file))
        except ApiError as error:
            checks = [SIGN_IN.unreadable(error)]
        if any(name.startswith(_ABOUT_SIGN_IN) for name in self._differences[1]):
            return checks
        return [check if check.status == "pass" else replace(check, status="warn") for check in checks]

    def carry_out(self) -> None:
        if not (change := self.change()):
            return
        running = {OPERATOR: self.installed.private_azure, EXTERNAL_DNS: self.installed.external_dns}
        for name, file in _CREDENTIALS.items():
            if running[name] and file in (change.after or {}):
                self.kube.update(_DEPLOYMENTS, name, lambda _: {"metadata": {"annotations": {_RESTART: "true"}}})
        if change.action != "restart":
            self._install()
        self.run.record_change(change)
        for name in _CREDENTIALS:
            self.kube.update(_DEPLOYMENTS, name, _restart)

    def require_settled(self) -> None:
        """Otherwise every run would install again, and report a change that it did not make."""
        if (ignored := self._differences[1]) and not self.run.overrides(OPERATOR_KNOWN.id):
            raise RunbookError(
                f"'hypershift install' ran, but did not set {listing(ignored)} as the task states",
                "The program or someone else sets that. Leave it out, or put operator_settings in skip_checks.",
                code="program_failed",
            )

    @cached_property
    def _differences(self) -> tuple[Json, Json]:
        old, variables = self.installed.flags, self.installed.environment
        after: Json = {
            key: self.flags.get(key) for key in sorted(old | self.flags) if old.get(key) != self.flags.get(key)
        }
        after |= {key: value for key, value in self.request.variables.items() if variables.get(key, "") != value}
        before: Json = {key: variables[key] for key in after if key in variables}
        for name, data in self.request.files.items():
            if not same_content(stored := self._stored(name), data):
                before[name], after[name] = stored and "(other content)", "(given content)"
        return before, after

    @cached_property
    def _side_flags(self) -> dict[str, str]:
        return self.installed.side_flags(self.kube)

    def _stored(self, flag: str) -> bytes | None:
        if flag == TRUST_BUNDLE:
            return self.installed.trust_bundle(self.kube)
        secret, key, naming = STORED[flag]
        return stored_secret(self.kube, secret, self.flags.get(f"{naming}-key", key))

    def _arguments(self) -> dict[str, str]:
        """Less the flags that take a file. With no external-dns flag at all, the program leaves external-dns alone."""
        flags = self._side_flags | self.flags
        if not about_external_dns(self._differences[1]):
            flags = {name: value for name, value in flags.items() if not name.startswith("external-dns")}
        for name in self._files(flags).keys() & STORED.keys():
            flags.pop(STORED[name][2] or "", None)
        if pairs := [f"{key}={value}" for key, value in self.request.variables.items() if value]:
            line = io.StringIO()
            # The program reads this as CSV only if it has more than one pair, so a single one is given twice.
            csv.writer(line, lineterminator="", quoting=csv.QUOTE_ALL).writerow(pairs * (1 if len(pairs) > 1 else 2))
            flags["additional-operator-env-vars"] = line.getvalue()
        return flags

    def _files(self, flags: dict[str, str]) -> dict[str, bytes]:
        files = {TRUST_BUNDLE: self.installed.trust_bundle(self.kube) or b""} | self.request.files
        idle = "external-dns-provider" not in flags
        return {name: data for name, data in files.items() if data and not (idle and name.startswith("external-dns"))}

    def _install(self) -> None:
        flags = self._arguments()
        self.run.permit_write("hypershift install")
        with private_folder() as folder:
            for name, data in self._files(flags).items():
                (folder / name).write_bytes(data)
                flags[name] = str(folder / name)
            ranges = flags.pop("hcp-egress-block-cidrs", "").replace(",", " ").split()
            pairs = [*flags.items(), *(("hcp-egress-block-cidrs", each) for each in ranges)]
            command = [self._binary or "", "install", *(f"--{name}={value}" for name, value in pairs)]
            self.run.progress("running hypershift install")
            run_program(command, self.run.wait_timeout, write_kubeconfig(self.kube, folder))

    @property
    def _binary(self) -> str | None:
        return find_program(self.run.options(HypershiftOperatorOptions)["hypershift_binary"])

    def _unmanaged(self) -> Check:
        if service := self.installed.flags.get("managed-service"):
            return OPERATOR_OURS.failed(f"The operator belongs to the managed service {service}.", "Leave it to that.")
        if self.kube.get(DEPLOYMENTS.within("open-cluster-management-agent-addon"), "hypershift-addon-agent"):
            return OPERATOR_OURS.failed(
                "multicluster engine installs this operator, and would undo a run of 'hypershift install'.",
                "Put the flags in installFlagsToAdd of ConfigMap local-cluster/hypershift-operator-install-flags.",
            )
        return OPERATOR_OURS.passed("Nothing else installs the operator.")

    def _platform(self) -> Check:
        if (other := self.installed.flags.get("private-platform", "Azure")) != "Azure":
            return OPERATOR_PLATFORM.failed(
                f"The operator serves private clusters on {other}, and can serve only one platform.",
                "Use another management cluster.",
            )
        if "azure" not in (limit := self.flags.get("limit-crd-install", "azure")).lower().split(","):
            remedy = f"Set limit_crd_install to {limit},Azure."
            return OPERATOR_PLATFORM.failed(f"The operator's CRDs are limited to {limit}.", remedy)
        return OPERATOR_PLATFORM.passed("The operator can serve private clusters on Azure.")

    def _understood(self) -> Check:
        variables = [f"variable {name}" for name in self.installed.variables if name not in self.request.variables]
        in_dns = self.installed.strange_in_dns if about_external_dns(self._differences[1]) else []
        if strange := self.installed.strange + in_dns + variables:
            return OPERATOR_KNOWN.failed(
                f"A new install could drop these settings of the operator: {listing(strange, 20)}.",
                "State each variable in additional_operator_env_vars. To risk the rest, "
                "put operator_settings in skip_checks.",
            )
        flags = self.installed.flags | self._side_flags
        return OPERATOR_KNOWN.passed("The operator's settings are carried over.", flags=flags)

    def _credentials(self) -> Check:
        name, key = map(self.flags.get, SECRET_MODE)
        if IDENTITY_MODE[0] in self.flags:
            return OPERATOR_AUTH.passed("The operator signs in as a managed identity.")
        if not (name and key):
            return OPERATOR_AUTH.failed(
                "The operator would have no way to sign in to Azure.",
                "Give azure_private_creds, azure_private_secret or azure_pls_managed_identity_client_id.",
            )
        if "azure-private-creds" not in self.request.files and not stored_secret(self.kube, name, key):
            return OPERATOR_AUTH.failed(
                f"There is no Secret {NAMESPACE}/{name} with the key {key}.", "Create it, or give azure_private_creds."
            )
        return OPERATOR_AUTH.passed(f"The operator signs in with Secret {NAMESPACE}/{name}.")

    def _external_dns(self) -> Check:
        check, changed = external_dns.complete(self.flags), self._differences[1].keys()
        sign_in = {"external-dns-provider", "external-dns-credentials", "external-dns-secret"}
        if check.status != "pass" or not (secret := self.flags.get("external-dns-secret")) or not changed & sign_in:
            return check
        file = self.request.files.get("external-dns-credentials") or stored_secret(self.kube, secret, "credentials")
        return external_dns.usable(file, self.flags["external-dns-provider"], f"{NAMESPACE}/{secret}")

    @cached_property
    def _program(self) -> _Program | str:
        """Or why it cannot be used."""
        if not (binary := self._binary):
            return f"The program {self.run.options(HypershiftOperatorOptions)['hypershift_binary']} was not found."
        try:
            known = set(re.findall(r"--([\w-]+)", run_program([binary, "install", "--help"], 60)))
            return _Program(release_in(run_program([binary, "version", "--client-only"], 60)), known)
        except RunbookError as error:
            return error.cause

    def _program_fits(self) -> Check:
        how = (
            "Install the hypershift program (hcp cannot install) of the operator's release, or give hypershift_binary."
        )
        if isinstance(program := self._program, str):
            return PROGRAM.failed(program, how)
        flags, own, last = self._arguments(), program.release, self.installed.release
        if missing := [f"--{name}" for name in (*flags, *self._files(flags)) if name not in program.flags]:
            return PROGRAM.failed(f"{self._binary} does not know {listing(missing)}.", how)
        if rank(own) < rank(last):
            return PROGRAM.failed(
                f"{self._binary} is for OpenShift {own.series}, and would replace the CRDs of {last.series}.", how
            )
        return PROGRAM.passed(f"{self._binary} is for OpenShift {own.series}.")


def _restart_pending(deployment: Json | None) -> bool:
    return bool(dig(deployment, "metadata", "annotations", _RESTART))


def _restart(deployment: Json) -> Json | None:
    if not _restart_pending(deployment):
        return None
    now = {"kubectl.kubernetes.io/restartedAt": datetime.now(UTC).isoformat()}
    return {"metadata": {"annotations": {_RESTART: None}}, "spec": {"template": {"metadata": {"annotations": now}}}}
