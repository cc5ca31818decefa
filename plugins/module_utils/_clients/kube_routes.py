# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A cluster's Routes, which have the certificate of its routers and not that of its API."""

from __future__ import annotations

from .._core.dicts import dig
from .kube import CONFIG_MAPS, Kube, Resource

ROUTES = Resource("routes", "route.openshift.io")


def route_url(kube: Kube, namespace: str, name: str) -> str | None:
    """None unless a router has admitted the Route."""
    route = kube.get(ROUTES.within(namespace), name)
    hosts = [entry.get("host") for entry in dig(route, "status", "ingress") or []]
    return next((f"https://{host}" for host in hosts if host), None)


def ingress_certificates(kube: Kube) -> str | None:
    """The default certificate of the routers, and its chain, as PEM."""
    found = kube.get(CONFIG_MAPS.within("openshift-config-managed"), "default-ingress-cert")
    return dig(found, "data", "ca-bundle.crt") or None
