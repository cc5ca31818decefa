# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""One connection to a port of a pod, as with `kubectl port-forward`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from .._core.dicts import dig
from .._core.errors import ApiError, needs
from .._kube_objects.nodes import is_ready, name_of
from .kube import PODS, SERVICES, Kube
from .kube_transport import open_websocket


class Backend(NamedTuple):
    namespace: str
    pod: str
    port: int


def ready_backends(kube: Kube, namespace: str, service_name: str) -> Iterator[Backend]:
    """The Ready pods of a Service, each with its port for the Service's first."""
    if not (service := kube.get(SERVICES.within(namespace), service_name)):
        return
    selector = ",".join(f"{key}={value}" for key, value in service["spec"]["selector"].items())
    target = service["spec"]["ports"][0]["targetPort"]
    for pod in kube.items(PODS.within(namespace), labelSelector=selector):
        if is_ready(pod) and not dig(pod, "metadata", "deletionTimestamp"):
            ports = [port for container in pod["spec"]["containers"] for port in container.get("ports", [])]
            port = next((each["containerPort"] for each in ports if each.get("name") == target), target)
            yield Backend(namespace, name_of(pod), port)


def forward_to_any(kube: Kube, backends: list[Backend]) -> Any:
    """A pod on a node that has just gone still counts as Ready for most of a minute."""
    for backend in backends[:-1]:
        with suppress(ApiError):
            return _forward_port(kube, backend)
    return _forward_port(kube, backends[-1])


def _forward_port(kube: Kube, backend: Backend) -> Any:
    """A socket."""
    with needs("kubernetes"):
        from kubernetes.stream.ws_client import PortForward
        from websocket import WebSocketException

    path = f"{PODS.within(backend.namespace).path(backend.pod)}/portforward?ports={backend.port}"
    try:
        websocket = open_websocket(kube.configuration, path, kube.address)
        return PortForward(websocket, [backend.port]).socket(backend.port)
    except (WebSocketException, OSError, ValueError) as error:
        reason = str(error).partition(" -+-+- ")[0]
        if said := re.search(r'"message":"(.+?)(?<!\\)"', str(getattr(error, "resp_body", ""))):
            reason += f": {said[1]}"
        right = f"Grant get and create on pods/portforward in {backend.namespace}."
        raise ApiError(
            f"Could not forward a port to pod {backend.pod} through {kube.server} ({reason})",
            right if "403" in reason else "Check that pod's node, and that any proxy passes WebSockets.",
            code="Forbidden" if "403" in reason else "unreachable",
        ) from None
