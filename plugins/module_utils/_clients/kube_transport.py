# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Connections to an API server that trust what `oc` trusts.

Go takes any certificate in a kubeconfig's CA data as the end of a chain. ARO HCP relies on that: it puts the server's
own certificate there. OpenSSL wants a root unless it is told otherwise, and the kubernetes package cannot tell it.
"""

from __future__ import annotations

import ssl
from typing import Any

from .._core.errors import ApiError, needs
from .._core.trace import traced
from .kube_credentials import headers_of
from .retries import CONNECT_SECONDS


def connection_pool(configuration: Any) -> Any:
    """A urllib3 pool manager for a `kubernetes.client.Configuration`."""
    return _pool(configuration, _tls_context(configuration), configuration.tls_server_name)


def route_pool(configuration: Any, ingress_certificates: str | None) -> Any:
    """One for that cluster's Routes. It always verifies, since a token goes there."""
    context = _trusting_context()
    _trust_public_roots(context)
    if configuration.ssl_ca_cert:
        context.load_verify_locations(configuration.ssl_ca_cert)
    if ingress_certificates:
        context.load_verify_locations(cadata=ingress_certificates)
    return _pool(configuration, context, None)


def _pool(configuration: Any, context: ssl.SSLContext, server_name: str | None) -> Any:
    with needs("urllib3"):
        from urllib3 import PoolManager, ProxyManager

    proxy = configuration.proxy
    # urllib3 then compares the name itself. Its version 1 would keep an IP address from OpenSSL.
    context.check_hostname = False
    options = {
        "ssl_context": context,
        "cert_reqs": context.verify_mode,
        "server_hostname": server_name,
        "maxsize": configuration.connection_pool_maxsize,
    }
    if not proxy:
        return PoolManager(**options)
    if proxy.lower().startswith("socks"):
        with needs("PySocks"):
            from urllib3.contrib.socks import SOCKSProxyManager

        # `oc` leaves it to the proxy to look up the server's name, which a private name needs.
        return SOCKSProxyManager(proxy.replace("socks5://", "socks5h://"), **options)
    to_proxy = _tls_context(configuration) if proxy.lower().startswith("https:") else None
    return ProxyManager(proxy, proxy_headers=configuration.proxy_headers, proxy_ssl_context=to_proxy, **options)


def open_websocket(configuration: Any, path: str, address: str) -> Any:
    """One that speaks the protocol of port-forward. `address` is the server's, or that of a tunnel to it."""
    with needs("kubernetes"):
        from kubernetes.stream.ws_client import websocket_proxycare
        from websocket import create_connection

    url = address.replace("http", "ws", 1) + path
    headers = [f"{name}: {value}" for name, value in headers_of(configuration)]
    headers.append("Sec-WebSocket-Protocol: v4.channel.k8s.io")
    tls = {"context": _tls_context(configuration), "server_hostname": configuration.tls_server_name}
    proxy = websocket_proxycare({}, configuration, url, headers)
    with traced("GET", configuration.host + path) as exchange:
        websocket = create_connection(url, CONNECT_SECONDS, header=headers, sslopt=tls, redirect_limit=0, **proxy)
        exchange.answered(str(websocket.getstatus()), websocket.getheaders() or {})
        return websocket


def _trusting_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def _trust_public_roots(context: ssl.SSLContext) -> None:
    with needs("certifi"):
        import certifi

    context.load_default_certs()
    context.load_verify_locations(certifi.where())


def _tls_context(configuration: Any) -> ssl.SSLContext:
    context = _trusting_context()
    if not configuration.verify_ssl:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    elif not configuration.ssl_ca_cert:
        _trust_public_roots(context)
    else:
        try:
            context.load_verify_locations(configuration.ssl_ca_cert)
        except OSError as error:
            raise _unusable(f"The CA file {configuration.ssl_ca_cert}", error, "ca_cert") from None
    if configuration.cert_file:
        try:
            # Without a password, OpenSSL would ask the terminal for that of an encrypted key.
            context.load_cert_chain(configuration.cert_file, configuration.key_file, password="")
        except OSError as error:
            raise _unusable("The client certificate or its key", error, "client_cert and client_key") from None
    return context


def _unusable(what: str, error: OSError, options: str) -> ApiError:
    remedy = f"Correct {options}, or the kubeconfig. The format is PEM, without a password."
    return ApiError(f"{what} cannot be used ({error.strerror})", remedy, code="untrusted")
