# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Which Azure cloud, subscription and identity a task means."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict, cast

from ansible.module_utils.parsing.convert_bool import boolean

from .._core.dicts import Json, present
from .._core.errors import InputError, RunbookError, needs, root_cause
from .._core.input_files import given_document, secret_file_options
from .._core.jobs import WIDTH
from .._core.run import Run, from_environment, refuse_contradictions
from .azure_accounts import PROFILES, cli_account, cli_accounts, profile
from .retries import CONNECT_SECONDS, READ_SECONDS, repeating_session

AUTH_SOURCES = ["auto", "env", "cli", "msi"]
AZURE_OPTIONS: Json = {
    "auth_source": {"type": "str", "choices": AUTH_SOURCES},
    "subscription_id": {"type": "str"},
    "tenant": {"type": "str"},
    "client_id": {"type": "str"},
    "secret": {"type": "str", "no_log": True},
    **secret_file_options("azure_creds"),
    "x509_certificate_path": {"type": "path"},
    "x509_certificate": {"type": "str", "no_log": True},
    "x509_certificate_password": {"type": "str", "no_log": True},
    "oidc_token": {"type": "str", "no_log": True},
    "oidc_token_file_path": {"type": "path", "no_log": False},
    "cloud_environment": {"type": "str"},
    "authority_host": {"type": "str"},
    "disable_instance_discovery": {"type": "bool"},
    "azure_ca_cert": {"type": "path"},
    "aro_api_version": {"type": "str"},
}
# Each option's variable in azure.azcollection and AAP, then in the Azure SDKs.
VARIABLES: dict[str, list[str]] = {option: [] for option in AZURE_OPTIONS} | {
    "auth_source": ["ANSIBLE_AZURE_AUTH_SOURCE"],
    "subscription_id": ["AZURE_SUBSCRIPTION_ID"],
    "tenant": ["AZURE_TENANT", "AZURE_TENANT_ID"],
    "client_id": ["AZURE_CLIENT_ID"],
    "secret": ["AZURE_SECRET", "AZURE_CLIENT_SECRET"],
    "x509_certificate_path": ["AZURE_X509_CERTIFICATE_PATH", "AZURE_CLIENT_CERTIFICATE_PATH"],
    "x509_certificate_password": ["AZURE_CLIENT_CERTIFICATE_PASSWORD"],
    "oidc_token": ["AZURE_FEDERATED_TOKEN"],
    "oidc_token_file_path": ["AZURE_FEDERATED_TOKEN_FILE"],
    "cloud_environment": ["AZURE_CLOUD_ENVIRONMENT"],
    "authority_host": ["AZURE_AUTHORITY_HOST"],
    "disable_instance_discovery": ["AZURE_DISABLE_INSTANCE_DISCOVERY"],
}
_FILE_KEYS = {
    "subscriptionId": "subscription_id",
    "tenantId": "tenant",
    "clientId": "client_id",
    "clientSecret": "secret",
}
# What `az ad sp create-for-rbac` prints without --json-auth.
_PLAIN_KEYS = {"appid": "clientid", "password": "clientsecret", "tenant": "tenantid"}
_PROOFS = ("secret", "x509_certificate", "x509_certificate_path", "oidc_token", "oidc_token_file_path")


class AzureOptions(TypedDict, total=False):
    """Those that are set, by the task or else by the environment."""

    auth_source: str
    subscription_id: str
    tenant: str
    client_id: str
    secret: str
    x509_certificate_path: str
    x509_certificate: str
    x509_certificate_password: str
    oidc_token: str
    oidc_token_file_path: str
    cloud_environment: str
    authority_host: str
    disable_instance_discovery: bool | str
    azure_ca_cert: str
    aro_api_version: str


@dataclass(frozen=True)
class Cloud:
    endpoint: str
    authority: str
    audience: str

    @property
    def scope(self) -> str:
        return f"{self.audience}/.default"


CLOUDS = {
    "AzureCloud": Cloud(
        "https://management.azure.com", "https://login.microsoftonline.com", "https://management.azure.com"
    ),
    "AzureUSGovernment": Cloud(
        "https://management.usgovcloudapi.net",
        "https://login.microsoftonline.us",
        "https://management.core.usgovcloudapi.net",
    ),
    "AzureChinaCloud": Cloud(
        "https://management.chinacloudapi.cn", "https://login.chinacloudapi.cn", "https://management.chinacloudapi.cn"
    ),
}


@dataclass(frozen=True)
class SignIn:
    """`method` is `cli`, `msi`, or the option that holds a service principal's proof."""

    method: str
    settings: AzureOptions
    cloud: Cloud

    @classmethod
    def of(cls, run: Run, *, any_subscription: bool = False) -> SignIn:
        options = _from_file(run) | run.given_options(VARIABLES)
        environment = _environment(options)
        settings = environment | options
        run.secrets.update(value for name, value in settings.items() if AZURE_OPTIONS[name].get("no_log"))
        source = _source(options, environment)
        method = _method(source, options, environment)
        if method == "cli":
            settings = _with_cli_account(settings, chosen=source == "cli")
        if any_subscription:
            settings = {"subscription_id": ""} | settings
        required = ["subscription_id"] + (["tenant", "client_id"] if method in _PROOFS else [])
        if missing := [name for name in required if name not in settings]:
            raise RunbookError(
                f"The Azure sign-in lacks {' and '.join(missing)}",
                f"Give it as an option, or set {' and '.join(VARIABLES[name][0] for name in missing)}.",
                code="no_credentials",
            )
        complete = cast(AzureOptions, settings)
        return cls(method, complete, _cloud(complete))

    @cached_property
    def transport(self) -> Json:
        """Keyword arguments that every credential and client takes.

        They share their connections, and our rule for trying again: the SDK's leaves out most failures of a PATCH and
        of a sign-in.
        """
        session = {"session": repeating_session(WIDTH), "session_owner": False, "retry_total": 0}
        trust = present({"connection_verify": self.settings.get("azure_ca_cert")})
        return {"connection_timeout": CONNECT_SECONDS, "read_timeout": READ_SECONDS, **session, **trust}

    def credential(self) -> Any:
        with needs("azure-identity"):
            from azure import identity

        settings = self.settings
        if self.method == "cli":
            return identity.AzureCliCredential(subscription=settings["subscription_id"], process_timeout=60)
        if self.method == "msi":
            return identity.ManagedIdentityCredential(client_id=settings.get("client_id"), **self.transport)
        principal = (settings["tenant"], settings["client_id"])
        # Instance discovery asks Microsoft's public login host, which knows nothing of a custom authority.
        custom = all(self.cloud.authority != cloud.authority for cloud in CLOUDS.values())
        discovery_off = boolean(settings.get("disable_instance_discovery", custom))
        common = {"authority": self.cloud.authority, "disable_instance_discovery": discovery_off, **self.transport}
        try:
            if self.method == "secret":
                return identity.ClientSecretCredential(*principal, settings["secret"], **common)
            if self.method.startswith("oidc_token"):
                self._proof()
                return identity.ClientAssertionCredential(*principal, lambda: self._proof().decode().strip(), **common)
            password = settings.get("x509_certificate_password")
            return identity.CertificateCredential(
                *principal, certificate_data=self._proof(), password=password, **common
            )
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"The Azure sign-in by {self.method} cannot be used: {error}",
                "Check tenant, client_id and that option. A certificate must come with its private key.",
            ) from None

    def _proof(self) -> bytes:
        """Read on each use: a projected token file is rotated during a long wait."""
        value = str(self.settings.get(self.method))
        return Path(value).expanduser().read_bytes() if self.method.endswith("_path") else value.encode()


def read_credentials(params: Mapping[str, Any], option: str) -> dict[str, str]:
    """The `hypershift` program's credentials file, under its own keys. Empty when the option was not given."""
    if (values := _file_values(params, option)) is None:
        return {}
    _require(values, list(_FILE_KEYS), option)
    return {key: values[key.lower()] for key in _FILE_KEYS}


def _file_values(params: Mapping[str, Any], option: str) -> dict[str, str] | None:
    if (document := given_document(params, option)) is None:
        return None
    values = {str(key).strip().lower(): str(value or "").strip() for key, value in document.items()}
    return {_PLAIN_KEYS.get(key, key): value for key, value in values.items() if value}


def _require(values: dict[str, str], keys: list[str], option: str) -> None:
    if missing := [key for key in keys if key.lower() not in values]:
        remedy = f"It needs the keys {', '.join(keys)}, which 'az ad sp create-for-rbac --json-auth' prints."
        raise InputError(f"{option} lacks {', '.join(missing)}", remedy)


def _from_file(run: Run) -> Json:
    """The subscription may come from elsewhere."""
    if (values := _file_values(run.params, "azure_creds")) is None:
        return {}
    _require(values, [key for key in _FILE_KEYS if key != "subscriptionId"], "azure_creds")
    names = _FILE_KEYS | {"resourceManagerEndpointUrl": "cloud_environment"}
    return {option: values[key.lower()] for key, option in names.items() if key.lower() in values}


def _environment(options: Json) -> Json:
    """The variables, and the profile that azure.azcollection would take. The two have to agree."""
    refuse_contradictions({"tenant": VARIABLES["tenant"]}, options)
    variables = from_environment(VARIABLES)
    if options.keys() & set(_PROOFS) or options.get("auth_source") in ("cli", "msi"):
        return variables
    name, source = os.environ.get("AZURE_PROFILE", "").strip(), variables.get("auth_source", "auto").lower()
    if name or source == "credential_file":
        saved = profile(name or "default", required=True)
        _refuse_other(saved, variables, f"Profile {name or 'default'} in {PROFILES}", "the environment")
        return variables | saved | {"auth_source": "env"}
    if source != "auto" or variables.keys() & set(_PROOFS):
        return variables
    saved = profile("default", required=False)
    if saved.keys() & set(_PROOFS) and not cli_accounts():
        _refuse_other(saved, variables, f"Profile default in {PROFILES}", "the environment")
        return saved | variables
    if "subscription_id" not in options | variables:
        subscription = present({"subscription_id": saved.get("subscription_id")})
        _refuse_other(subscription, cli_account(None), f"Profile default in {PROFILES}", "'az login'")
    return variables


def _refuse_other(one: Json, other: Json, title: str, other_title: str) -> None:
    for name in ("subscription_id", "tenant", "client_id", "cloud_environment"):
        if name in one and name in other and _canonical(name, one[name]) != _canonical(name, other[name]):
            raise InputError(
                f"{title} has the {name} {one[name]}, but {other_title} has {other[name]}",
                "Remove the one that is not meant, or choose with auth_source.",
            )


def _canonical(name: str, value: str) -> str:
    text = value.lower().rstrip("/")
    clouds = {title.lower(): cloud.endpoint for title, cloud in CLOUDS.items()}
    return clouds.get(text, text) if name == "cloud_environment" else text


def _with_cli_account(settings: Json, *, chosen: bool) -> Json:
    """`chosen` is whether auth_source asks for `az`. Otherwise a setting that names another account is refused."""
    account = cli_account(settings.get("subscription_id"))
    if not chosen:
        comparable = dict(settings)
        # Neither a tenant's domain nor the name that `az` has for a custom cloud can be compared.
        if "." in settings.get("tenant", ""):
            del comparable["tenant"]
        if account.get("cloud_environment") not in CLOUDS:
            comparable.pop("cloud_environment", None)
        _refuse_other(comparable, account, "The task or its environment", "'az login'")
    return account | settings


def _source(options: Json, environment: Json) -> str:
    has_proof = options.keys() & set(_PROOFS)
    source: str = options.get("auth_source") or (
        "auto" if has_proof else environment.get("auth_source", "auto").lower()
    )
    if source not in AUTH_SOURCES:
        raise InputError(f"ANSIBLE_AZURE_AUTH_SOURCE is {source}", f"Use one of {', '.join(AUTH_SOURCES)}.")
    return source


def _method(source: str, options: Json, environment: Json) -> str:
    """Managed identity is never guessed: probing for it is slow, and would pick an identity that nobody named."""
    if source in ("cli", "msi"):
        return source
    if proof := next((proof for given in (options, environment) for proof in _PROOFS if proof in given), None):
        return proof
    settings = environment | options
    remedy = (
        "Run 'az login'; or set AZURE_SUBSCRIPTION_ID, AZURE_TENANT, AZURE_CLIENT_ID and AZURE_SECRET; "
        "or give auth_source: msi for a managed identity. A user name and password are not supported."
    )
    if source == "auto" and cli_accounts():
        own = cli_account(settings.get("subscription_id")).get("client_id", "")
        if os.environ.get("AZURE_AD_USER", "").strip():
            remedy = "AZURE_AD_USER is not supported. To use 'az login', unset it or give auth_source: cli."
        elif str(settings.get("client_id", own)).lower() != own.lower():
            remedy = (
                f"The client {settings['client_id']} has no secret, and 'az login' is for another account. "
                "Give the secret or, to use that account, auth_source: cli."
            )
        else:
            return "cli"
    raise RunbookError("No Azure credentials were found", remedy, code="no_credentials")


def _cloud(settings: AzureOptions) -> Cloud:
    authority = settings.get("authority_host", "").rstrip("/")
    if authority and "://" not in authority:
        authority = f"https://{authority}"
    implied = next((name for name, cloud in CLOUDS.items() if cloud.authority == authority.lower()), "AzureCloud")
    given = settings.get("cloud_environment", implied).rstrip("/")
    for name, cloud in CLOUDS.items():
        if given.lower() in (name.lower(), cloud.endpoint):
            return replace(cloud, authority=authority or cloud.authority)
    if not given.startswith("https://"):
        raise InputError(
            f"The Azure cloud {given} is not known",
            f"Set cloud_environment to {', '.join(CLOUDS)}, or the https:// address of Resource Manager.",
        )
    return Cloud(given, authority, given) if authority else _discover(given, settings.get("azure_ca_cert", True))


def _discover(endpoint: str, trust: str | bool) -> Cloud:
    """Ask a custom Resource Manager where to sign in."""
    try:
        with repeating_session() as session:
            reply = session.get(f"{endpoint}/metadata/endpoints?api-version=2022-09-01", timeout=15, verify=trust)
        reply.raise_for_status()
        sign_in = reply.json()["authentication"]
        return Cloud(endpoint, sign_in["loginEndpoint"].rstrip("/"), sign_in["audiences"][0])
    except (OSError, LookupError, TypeError) as error:
        raise RunbookError(
            f"Could not ask {endpoint} where to sign in ({root_cause(error)})",
            "Check cloud_environment and azure_ca_cert, or give authority_host.",
            code="unreachable",
        ) from error
