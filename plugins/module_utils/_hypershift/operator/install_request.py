# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The flags that a `hypershift_operator` task asks for, laid over those that are installed."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypedDict

from ..._clients.azure_signin import read_credentials
from ..._core.credential_files import read_pull_secret
from ..._core.dicts import Json
from ..._core.errors import InputError
from ..._core.input_files import given_bytes, given_document, secret_file_options
from ..._core.input_values import domain, guid, one_of, text, words
from ..._core.plan import LATER
from ..._core.text import show
from .external_dns import tidied
from .installed import PROXY_VARIABLES, flag_behind, unusual

_TEXTS = (
    *("hypershift_image", "registry_overrides", "metrics_set", "platform_monitoring"),
    *("azure_pls_resource_group", "azure_private_secret", "azure_private_secret_key"),
    *("azure_pls_managed_identity_client_id", "azure_pls_subscription_id"),
    *("external_dns_provider", "external_dns_domain_filter", "external_dns_txt_owner_id"),
    *("external_dns_interval", "external_dns_secret", "external_dns_image"),
)
_SWITCHES = ("tech_preview_no_upgrade", "enable_uwm_telemetry_remote_write", "enable_size_tagging")
OPTIONS: Json = {
    **{name: {"type": "str", "no_log": False} for name in _TEXTS},
    **{name: {"type": "bool"} for name in _SWITCHES},
    **secret_file_options("azure_private_creds", "pull_secret", "external_dns_credentials", "additional_trust_bundle"),
    "private_platform": {"type": "str", "default": "Azure"},
    "limit_crd_install": {"type": "list", "elements": "str"},
    "additional_operator_env_vars": {"type": "dict", "default": {}},
}
_SPELLINGS: dict[str, Callable[[str], str]] = {
    "private_platform": one_of("private_platform", "Azure"),
    "metrics_set": one_of("metrics_set", "Telemetry", "SRE", "All"),
    "platform_monitoring": one_of("platform_monitoring", "None", "OperatorOnly", "All"),
    "external_dns_provider": str.lower,
    "external_dns_domain_filter": lambda value: domain(value, "external_dns_domain_filter"),
    "azure_pls_managed_identity_client_id": lambda value: (
        value if value == LATER else guid(value, "azure_pls_managed_identity_client_id")
    ),
    "azure_pls_subscription_id": lambda value: guid(value, "azure_pls_subscription_id"),
}

# For each flag that takes a file: the Secret and key that the program stores it under, and the flag that names that.
STORED = {
    "azure-private-creds": ("hypershift-operator-azure-credentials", "credentials", "azure-private-secret"),
    "external-dns-credentials": ("external-dns-credentials", "credentials", "external-dns-secret"),
    "pull-secret": ("pull-secret", ".dockerconfigjson", None),
}
TRUST_BUNDLE = "additional-trust-bundle"
SECRET_MODE = ("azure-private-secret", "azure-private-secret-key")
IDENTITY_MODE = ("azure-pls-managed-identity-client-id", "azure-pls-subscription-id")
_ONLY_WITH = {"external-dns-aws-zones-cache-duration": "aws", "external-dns-google-project": "google"}


class HypershiftOperatorOptions(TypedDict):
    """The options in `_TEXTS` and `_SWITCHES` become flags, and are not read one by one."""

    hypershift_binary: str
    limit_crd_install: list[str] | None
    additional_operator_env_vars: Json


@dataclass(frozen=True)
class InstallRequest:
    flags: dict[str, str]
    files: dict[str, bytes]
    variables: dict[str, str]

    @classmethod
    def of(cls, options: HypershiftOperatorOptions) -> InstallRequest:
        by_name: Json = dict(options)
        given = {name: (by_name[name] or "").strip() for name in (*_TEXTS, "private_platform")}
        flags = {name: _SPELLINGS.get(name, str)(value) for name, value in given.items() if value}
        flags |= {name: show(by_name[name]) for name in _SWITCHES if by_name[name] is not None}
        if platforms := words(options["limit_crd_install"]):
            flags["limit_crd_install"] = ",".join(platforms)
        files = {
            "azure-private-creds": _json(read_credentials(options, "azure_private_creds")),
            "external-dns-credentials": given_bytes(options, "external_dns_credentials"),
            "pull-secret": read_pull_secret(options),
            TRUST_BUNDLE: given_bytes(options, "additional_trust_bundle"),
        }
        if flags.get("external_dns_provider", "azure") == "azure":
            files["external-dns-credentials"] = _json(tidied(given_document(options, "external_dns_credentials") or {}))
        named = {name.replace("_", "-"): value for name, value in flags.items()}
        request = cls(named, {name: data for name, data in files.items() if data}, {})
        for name, value in options["additional_operator_env_vars"].items():
            request._add_variable(name.strip(), text(value, name))
        request._require_one_mode()
        return request

    def over(self, installed: dict[str, str], management_group: str) -> dict[str, str]:
        """The flags that the installed objects will show afterwards."""
        flags = {"azure-pls-resource-group": management_group} | installed
        if "azure-private-creds" in self.files or self.flags.keys() & {SECRET_MODE[0], IDENTITY_MODE[0]}:
            flags = {name: value for name, value in flags.items() if name not in SECRET_MODE + IDENTITY_MODE}
        flags |= {flag: secret for name, (secret, _, flag) in STORED.items() if flag and name in self.files}
        if flags["azure-pls-resource-group"].lower() == self.flags.get("azure-pls-resource-group", "").lower():
            flags = flags | self.flags | {"azure-pls-resource-group": flags["azure-pls-resource-group"]}
        else:
            flags |= self.flags
        if SECRET_MODE[0] in flags:
            flags.setdefault(SECRET_MODE[1], "credentials")
        else:
            flags.pop(SECRET_MODE[1], None)
        for name, provider in _ONLY_WITH.items():
            if flags.get("external-dns-provider") != provider:
                flags.pop(name, None)
        return unusual(flags)

    @property
    def names_external_dns(self) -> bool:
        return about_external_dns([*self.flags, *self.files])

    def _add_variable(self, name: str, value: str) -> None:
        """The program ignores or repeats a variable that one of its flags writes, so that becomes the flag."""
        flags = flag_behind(name, value)
        if not flags and name not in PROXY_VARIABLES:
            self.variables[name] = value
        for flag, typed in flags.items():
            option = flag.replace("-", "_")
            wanted = _SPELLINGS.get(option, str)(typed)
            if self.flags.setdefault(flag, wanted) != wanted:
                raise InputError(f"The variable {name} contradicts {option}", f"Give only {option}.")

    def _require_one_mode(self) -> None:
        given = self.flags.keys() | self.files.keys()
        modes = [name for name in ("azure-private-creds", SECRET_MODE[0], IDENTITY_MODE[0]) if name in given]
        for clash in (modes, [name for name in ("external-dns-credentials", "external-dns-secret") if name in given]):
            if len(clash) > 1:
                raise InputError(f"{' and '.join(clash).replace('-', '_')} exclude each other", "Give one of them.")
        if len(given & set(IDENTITY_MODE)) == 1:
            raise InputError(f"{' and '.join(IDENTITY_MODE).replace('-', '_')} go together", "Give both.")


def about_external_dns(flags: Iterable[str]) -> bool:
    return any(name.startswith("external-dns") for name in flags)


def _json(document: Json | None) -> bytes | None:
    return json.dumps(document, default=str).encode() if document else None
