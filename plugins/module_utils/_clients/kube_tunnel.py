# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A hosted cluster's API through its management cluster, as with `kubectl port-forward`, until the process ends."""

from __future__ import annotations

import socket
import threading
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypedDict, cast

from .._core.dicts import Json
from .._core.errors import ApiError
from .._core.run import Run
from .hub import Managed
from .kube_config import ENDPOINTS, VARIABLES, KubeSettings, KubeTarget
from .kube_forward import forward_to_any, ready_backends
from .management import MANAGEMENT_OPTIONS, Hosted

TUNNEL_OPTIONS: Json = {"port_forward": {"type": "bool"}, "namespace": {"type": "str"}, **MANAGEMENT_OPTIONS}
# With none of these, a task without a provider has not said which cluster it means.
NAMING_OPTIONS = (*ENDPOINTS, "context_server", "hub_cluster")
API_SERVICE = "kube-apiserver"


class TunnelOptions(TypedDict):
    port_forward: bool | None
    namespace: str | None


def target_of(run: Run) -> KubeTarget:
    """The cluster that a task means, through a tunnel if it asks for one. A hub is the way when it names no other."""
    if run.options(TunnelOptions)["port_forward"]:
        return run.once(_Tunnel, lambda: _through_tunnel(run))
    if run.given_options(["hub_cluster"]) and not run.given_options(ENDPOINTS):
        return run.once(Managed, lambda: Managed.of(run).target(run))
    return KubeTarget.of(run)


def _through_tunnel(run: Run) -> KubeTarget:
    hosted = Hosted.of(run)
    # The environment's credentials are for some other address.
    settings = run.given_options(VARIABLES)
    if not settings.keys() & {"kubeconfig", "kubeconfig_content", "host"}:
        if not (admin := hosted.admin_kubeconfig(hosted.read())):
            raise _not_up(hosted, "has no admin kubeconfig yet")
        # With a token of the task's own, the Secret supplies only the address and its CA.
        settings = {"kubeconfig_content": admin.decode(), "no_certificate": "api_key" in settings} | settings
    return replace(KubeTarget(cast(KubeSettings, settings)), tunnel=_Tunnel(hosted).url)


class _Tunnel:
    def __init__(self, hosted: Hosted) -> None:
        self._hosted = hosted
        # Opened here, so that a refusal reaches the user with its cause.
        self._spare: list[Any] = [self._dial()]
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"https://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            client = self._listener.accept()[0]
            threading.Thread(target=self._serve, args=(client, self._spare and self._spare.pop()), daemon=True).start()

    def _serve(self, client: socket.socket, remote: Any) -> None:
        with suppress(ApiError), client:
            remote = remote or self._dial()
            threading.Thread(target=_pump, args=(remote, client), daemon=True).start()
            _pump(client, remote)
            remote.close()

    def _dial(self) -> Any:
        """The pod is chosen for each connection, so that a long task outlives a restart of the API server."""
        hosted = self._hosted
        if not (backends := list(ready_backends(hosted.kube, hosted.control_plane, API_SERVICE))):
            raise _not_up(hosted, "has no API server pod that is Ready")
        return forward_to_any(hosted.kube, backends)


def _pump(source: Any, sink: Any) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def _not_up(hosted: Hosted, why: str) -> ApiError:
    return ApiError(f"Hosted cluster {hosted} {why}", "Wait until it is Available.", code="unreachable")
