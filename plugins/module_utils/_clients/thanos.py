# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A cluster's alerts, from the Thanos Querier of its monitoring stack."""

from __future__ import annotations

import json
from http.client import HTTPConnection, HTTPException
from typing import Any, Literal, get_args

from .._core.dicts import Json, dig
from .._core.errors import ApiError, needs, root_cause
from .._core.trace import traced
from .kube import Kube
from .kube_forward import forward_to_any, ready_backends
from .kube_routes import ingress_certificates, route_url
from .kube_transport import route_pool
from .retries import READ_SECONDS

Way = Literal["auto", "route", "port_forward", "skip"]
WAYS: tuple[Way, ...] = get_args(Way)

NAMESPACE, NAME = "openshift-monitoring", "thanos-querier"
# Thanos itself listens on the pod's loopback address, behind the proxy that checks tokens.
_OWN_PORT = 9090
_PATH = "/api/v1/alerts"
# A cluster's API is often reachable from where its routers are not, and there is another way to try.
_CONNECT_SECONDS = 5
_REMEDY = (
    "Sign in with a token that has the ClusterRole runbook-audit, or allow pods/portforward in openshift-monitoring. "
    "To do without alerts, set alerts (in roles: audit_alerts) to skip."
)


def read_alerts(kube: Kube, way: Way) -> list[Json]:
    readers = {"route": _through_route, "port_forward": _through_pod}
    causes = []
    for name, read in readers.items():
        if way in ("auto", name):
            try:
                return _alerts_in(read(kube))
            except ApiError as error:
                causes.append(error.cause)
    raise ApiError(f"The alerts could not be read. {' '.join(causes)}", _REMEDY, code="no_alerts")


def _through_route(kube: Kube) -> bytes:
    with needs("urllib3"):
        from urllib3 import Timeout
        from urllib3.exceptions import HTTPError

    if not (token := kube.own_token()):
        raise _failed("The Route needs a token and a direct connection, and this kubeconfig does not have both")
    if not (url := route_url(kube, NAMESPACE, NAME)):
        raise _failed(f"There is no Route {NAMESPACE}/{NAME}")
    pool = route_pool(kube.configuration, ingress_certificates(kube))
    limits: Json = {"timeout": Timeout(connect=_CONNECT_SECONDS, read=READ_SECONDS), "retries": False}
    try:
        with traced("GET", url + _PATH) as exchange:
            reply = pool.request(
                "GET", url + _PATH, headers={"Authorization": f"Bearer {token}"}, redirect=False, **limits
            )
            exchange.answered(reply.status, reply.headers)
    except (HTTPError, OSError) as error:
        raise _failed(f"{url} did not answer ({root_cause(error)})") from error
    if reply.status != 200:
        raise _failed(f"{url} answered {reply.status}")
    return bytes(reply.data)


def _through_pod(kube: Kube) -> bytes:
    if not (backends := [each._replace(port=_OWN_PORT) for each in ready_backends(kube, NAMESPACE, NAME)]):
        raise _failed(f"Service {NAMESPACE}/{NAME} has no pod that is Ready")
    connection = HTTPConnection("localhost", _OWN_PORT)
    connection.sock = forward_to_any(kube, backends)
    try:
        connection.sock.settimeout(READ_SECONDS)
        connection.request("GET", _PATH)
        return connection.getresponse().read()
    except (HTTPException, OSError) as error:
        raise _failed(f"A pod of {NAME} did not answer ({root_cause(error)})") from error
    finally:
        connection.close()


def _alerts_in(body: bytes) -> list[Json]:
    try:
        answer: Any = json.loads(body)
    except ValueError:
        answer = None
    if dig(answer, "status") != "success":
        raise _failed(f"Thanos gave no list of alerts ({dig(answer, 'error') or 'its answer is not JSON'})")
    return dig(answer, "data", "alerts") or []


def _failed(cause: str) -> ApiError:
    return ApiError(cause, code="no_alerts")
