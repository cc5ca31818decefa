# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""An ACM or multicluster engine hub, and the way through its cluster-proxy to a cluster that it manages."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import cast

from .._core.dicts import Json, dig, present
from .._core.errors import ApiError, InputError
from .._core.input_values import DNS_LABEL
from .._core.run import Run, from_environment
from .kube import SECRETS, Kube, Resource, secret_value
from .kube_config import HUB_OPTIONS, VARIABLES, KubeSettings, KubeTarget
from .kube_credentials import stored_privately
from .kube_routes import ingress_certificates, route_url

MANAGED_CLUSTERS = Resource("managedclusters", "cluster.open-cluster-management.io")
ACCOUNTS = Resource("managedserviceaccounts", "authentication.open-cluster-management.io", "v1beta1")
DEFAULT_ACCOUNT = "runbook-openshift"
_VISIBLE_CLUSTERS = Resource("managedclusters", "clusterview.open-cluster-management.io")
_ENGINES = Resource("multiclusterengines", "multicluster.openshift.io")
_PROXY_ROUTE = "cluster-proxy-addon-user"
# The agent replaces a token while it has a fifth of its life left, which is at least two minutes.
_SECONDS_TO_KEEP_TOKEN = 60


def open_hub(run: Run) -> Kube:
    """The machine's default kubeconfig could be that of any cluster, so only a variable of our own stands in."""
    given = run.given_options(("hub_kubeconfig", "hub_kubeconfig_content", "hub_context"))
    if "hub_kubeconfig_content" not in given:
        given = from_environment({"hub_kubeconfig": ["RUNBOOK_HUB_KUBECONFIG"]}) | given
    if not given:
        raise InputError("No hub was named", "Give hub_kubeconfig (in roles: the variable openshift_hub_kubeconfig).")
    settings = {name.removeprefix("hub_"): value for name, value in given.items()}
    return Kube(run, KubeTarget(cast(KubeSettings, settings), prefix="hub_"))


def managed_clusters(hub: Kube) -> list[Json]:
    if not hub.serves(MANAGED_CLUSTERS):
        cause = f"The cluster at {hub.server} has no ManagedCluster API, so it is not a hub"
        raise InputError(cause, "Check hub_kubeconfig and hub_context.")
    try:
        return hub.items(MANAGED_CLUSTERS)
    except ApiError as error:
        # The right to list is all or nothing. This other API shows a user those that they may see.
        if error.status == 403 and hub.serves(_VISIBLE_CLUSTERS):
            return hub.items(_VISIBLE_CLUSTERS)
        raise


@dataclass(frozen=True)
class Managed:
    """One cluster on a hub. All that the hub keeps about it is in the namespace of its name."""

    hub: Kube
    name: str
    # None if the task names no ManagedServiceAccount.
    account: str | None

    @classmethod
    def of(cls, run: Run) -> Managed:
        given = run.given_options(HUB_OPTIONS)
        name, account = str(given.get("hub_cluster", "")).lower(), given.get("hub_service_account")
        if not DNS_LABEL.fullmatch(name):
            raise InputError(f"hub_cluster cannot be '{name}'", "Give the name of a ManagedCluster.")
        return cls(open_hub(run), name, account and account.lower())

    def account_token(self, account: str) -> str | None:
        """None until the cluster's agent has reported one."""
        found = self.hub.get(ACCOUNTS.within(self.name), account)
        secret = dig(found, "status", "tokenSecretRef", "name")
        token = secret_value(self.hub.get(SECRETS.within(self.name), secret), "token") if secret else None
        if token:
            self.hub.run.secrets.add(token.decode())
        return token.decode() if token else None

    def target(self, run: Run) -> KubeTarget:
        """The proxy has the certificate of the hub's routers, and takes only tokens."""
        given = run.given_options(VARIABLES)
        settings = {name: given[name] for name in given.keys() & {"api_key", "ca_cert", "proxy", "validate_certs"}}
        own_url = run.given_options(HUB_OPTIONS).get("hub_proxy_url")
        settings["host"] = f"{(own_url or self._proxy_url()).rstrip('/')}/{self.name}"
        if "ca_cert" not in settings and (certificates := self._router_certificates()):
            settings["ca_cert"] = stored_privately(certificates)
        settings = present({"proxy": self.hub.configuration.proxy}) | settings
        return KubeTarget(cast(KubeSettings, settings), token=None if "api_key" in settings else _Token(self))

    def _proxy_url(self) -> str:
        for engine in self.hub.items(_ENGINES) if self.hub.serves(_ENGINES) else []:
            namespace = dig(engine, "spec", "targetNamespace") or "multicluster-engine"
            if url := route_url(self.hub, namespace, _PROXY_ROUTE):
                return url
        remedy = "Enable the component cluster-proxy-addon of the multicluster engine, or give hub_proxy_url."
        raise ApiError(f"The hub at {self.hub.server} has no Route {_PROXY_ROUTE}", remedy, code="no_proxy")

    def _router_certificates(self) -> str | None:
        """A user who may not read them is left with the public roots."""
        try:
            return ingress_certificates(self.hub)
        except ApiError as error:
            if error.status == 403:
                return None
            raise


class _Token:
    """That of the account which the task names, or else of our usual account, or else the hub user's own."""

    def __init__(self, managed: Managed) -> None:
        self._managed, self._account = managed, managed.account or DEFAULT_ACCOUNT
        self._value, self._read_at = self._first(), time.monotonic()

    def __call__(self) -> str:
        if self._value is None:
            return self._managed.hub.own_token() or ""
        if time.monotonic() - self._read_at > _SECONDS_TO_KEEP_TOKEN:
            self._value = self._managed.account_token(self._account) or self._value
            self._read_at = time.monotonic()
        return self._value

    def _first(self) -> str | None:
        managed = self._managed
        has_another = not managed.account and bool(managed.hub.own_token())
        try:
            token = managed.account_token(self._account)
        except ApiError as error:
            if error.status != 403 or not has_another:
                raise
            return None
        if token or has_another:
            return token
        raise ApiError(
            f"The hub has no token of the ManagedServiceAccount {self._account} for cluster {managed.name}",
            "Check that the cluster is available on the hub. To create that account, set cluster_access_create_user.",
            code="no_credentials",
        )
