# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Which Kubernetes API server a task means, and how to sign in to it."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypedDict, cast

from ansible.module_utils.parsing.convert_bool import boolean

from .._core.dicts import Json
from .._core.errors import ApiError, needs
from .._core.run import Run, from_environment
from .kube_credentials import file_of, impersonation, renew_by, set_token, sign_in
from .kubeconfig_files import Choice, read_context

_DIRECT_OPTIONS: Json = {
    "kubeconfig": {"type": "raw"},
    "kubeconfig_content": {"type": "str", "no_log": True},
    "context": {"type": "str"},
    "context_server": {"type": "str"},
    "host": {"type": "str"},
    "api_key": {"type": "str", "no_log": True},
    "validate_certs": {"type": "bool", "aliases": ["verify_ssl"]},
    "ca_cert": {"type": "path", "aliases": ["ssl_ca_cert"]},
    "client_cert": {"type": "path", "aliases": ["cert_file"]},
    "client_key": {"type": "path", "aliases": ["key_file"], "no_log": False},
    "proxy": {"type": "str"},
}
HUB_OPTIONS: Json = {
    "hub_kubeconfig": {"type": "raw"},
    "hub_kubeconfig_content": {"type": "str", "no_log": True},
    "hub_context": {"type": "str"},
    "hub_cluster": {"type": "str"},
    "hub_service_account": {"type": "str"},
    "hub_proxy_url": {"type": "str"},
}
KUBE_OPTIONS = _DIRECT_OPTIONS | HUB_OPTIONS
VARIABLES = {
    option: [f"K8S_AUTH_{name.upper()}" for name in (option, *spec.get("aliases", []))]
    for option, spec in _DIRECT_OPTIONS.items()
}

ENDPOINTS = {"kubeconfig", "kubeconfig_content", "context", "host"}
_ATTRIBUTES = {"host": "host", "ca_cert": "ssl_ca_cert", "client_cert": "cert_file", "client_key": "key_file"}
_HOW_TO_NAME = "Give {0}kubeconfig, or {0}host and {0}api_key (in roles: the host variable openshift_{0}kubeconfig)."


class KubeOptions(TypedDict, total=False):
    """Those that are set, by the task or else by the environment."""

    kubeconfig: Any
    kubeconfig_content: str
    context: str
    context_server: str
    host: str
    api_key: str
    validate_certs: bool | str
    ca_cert: str
    client_cert: str
    client_key: str
    proxy: str


class KubeSettings(KubeOptions, total=False):
    # Whether to leave the kubeconfig's client certificate unused.
    no_certificate: bool


@dataclass(frozen=True)
class KubeTarget:
    """Connection settings. `stated` is false when nobody named a cluster and the machine's default is meant."""

    settings: KubeSettings
    stated: bool = True
    # What the names of its options begin with.
    prefix: str = ""
    # The local address to connect to in place of the server's own.
    tunnel: str = ""
    # It gives the token for each request, where that is renewed.
    token: Callable[[], str] | None = None

    @classmethod
    def of(cls, run: Run) -> KubeTarget:
        options, environment = run.given_options(VARIABLES), from_environment(VARIABLES)
        if ENDPOINTS & options.keys():
            environment = _fitting(options, environment)
        settings = cast(KubeSettings, environment | options)
        if "api_key" in settings:
            run.secrets.add(settings["api_key"])
        return cls(settings, stated=bool(ENDPOINTS & settings.keys() or os.environ.get("KUBECONFIG")))

    def configuration(self) -> Any:
        """A `kubernetes.client.Configuration` for these settings, with the further attribute `impersonation`."""
        with needs("kubernetes"):
            from kubernetes.client import Configuration
            from requests.utils import get_auth_from_url
            from urllib3 import make_headers

        settings, configuration = self.settings, Configuration()
        configuration.proxy, configuration.impersonation = None, {}
        if "host" not in settings or settings.keys() & (ENDPOINTS - {"host"}):
            self._load(configuration)
        if settings.get("no_certificate"):
            configuration.cert_file = configuration.key_file = None
        for option, attribute in _ATTRIBUTES.items():
            if option in settings:
                setattr(configuration, attribute, settings.get(option))
        host = configuration.host.rstrip("/")
        configuration.host = host = host if "://" in host else f"https://{host}"
        if "api_key" in settings:
            configuration.refresh_api_key_hook = None
            set_token(configuration, settings["api_key"])
        if self.token:
            renew_by(configuration, self.token)
        if "validate_certs" in settings:
            configuration.verify_ssl = boolean(settings["validate_certs"])
        proxy = settings.get("proxy") or configuration.proxy or _proxy_variable(host)
        if proxy and "://" not in proxy:
            proxy = f"http://{proxy}"
        configuration.proxy, configuration.no_proxy = None if self.tunnel else proxy, None
        # urllib3 does not take a user from the proxy's address.
        if any(user := get_auth_from_url(configuration.proxy or "")):
            configuration.proxy_headers = make_headers(proxy_basic_auth=":".join(user))
        return configuration

    def _load(self, configuration: Any) -> None:
        content = self.settings.get("kubeconfig_content")
        paths = str(self.settings.get("kubeconfig") or os.environ.get("KUBECONFIG") or "~/.kube/config")
        source = f"The {self.prefix}kubeconfig {'content' if content else paths}"
        files = [Path(path) for path in map(os.path.expanduser, paths.split(os.pathsep)) if os.path.isfile(path)]
        if not content and not files:
            if self.stated:
                raise ApiError(f"{source} does not exist", _HOW_TO_NAME.format(self.prefix), code="no_kubeconfig")
            if "context_server" in self.settings:
                raise _no_access()
            _load_service_account(configuration)
            return
        is_named = bool(self.settings.keys() & {"kubeconfig", "kubeconfig_content"})
        choice = Choice(self.settings.get("context"), self.settings.get("context_server"), is_named)
        context = read_context(source, files, content, choice)
        cluster = context.cluster
        configuration.host, configuration.proxy = cluster["server"], cluster.get("proxy-url")
        configuration.tls_server_name = cluster.get("tls-server-name")
        configuration.verify_ssl = "insecure-skip-tls-verify" not in cluster
        configuration.ssl_ca_cert = file_of(cluster, "certificate-authority")
        configuration.impersonation = impersonation(context.user)
        if "api_key" in self.settings:
            # As with `oc --token`, no plugin is asked for another.
            certificate = {name: value for name, value in context.user.items() if name.startswith("client-")}
            context = replace(context, user=certificate)
        sign_in(configuration, context)


def _load_service_account(configuration: Any) -> None:
    with needs("kubernetes"):
        from kubernetes import config

    try:
        config.load_incluster_config(configuration)
    except config.ConfigException:
        raise _no_access() from None


def _no_access() -> ApiError:
    return ApiError("No cluster access was given", _HOW_TO_NAME.format(""), code="no_kubeconfig")


def _proxy_variable(server: str) -> str | None:
    """Where a variable is set in both letter cases, `oc` takes the upper and Python would take the lower."""
    with needs("requests"):
        from requests.utils import get_environ_proxies, select_proxy

    proxy: str | None = select_proxy(server, get_environ_proxies(server, os.environ.get("NO_PROXY")))
    return proxy and (os.environ.get(f"{server.partition(':')[0].upper()}_PROXY") or proxy)


def _fitting(options: Json, environment: Json) -> Json:
    """The part of the environment that can belong to a cluster that the options name.

    A token for one cluster must never be sent to another.
    """
    if options.keys() & {"kubeconfig", "kubeconfig_content"}:
        return {name: value for name, value in environment.items() if name == "proxy"}
    if "host" not in options:
        return {name: value for name, value in environment.items() if name in {"kubeconfig", "proxy"}}
    if "host" in environment and environment["host"].rstrip("/") != options["host"].rstrip("/"):
        return {}
    return {name: value for name, value in environment.items() if name not in ENDPOINTS}
