"""One cluster: an address from the start, and a control plane behind it from its first use."""

from __future__ import annotations

import json
import threading
import uuid
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from .. import Json
from ..context import Context
from ..gate import Gate
from .api import Api
from .control_plane import ControlPlane
from .kubelets import run_pods
from .machines import Fleet
from .streams import Streams

_READS = ("get", "list", "watch")


class Cluster:
    def __init__(self, context: Context, name: str) -> None:
        self.context, self.name = context, name
        self.uuid = str(uuid.uuid5(uuid.NAMESPACE_DNS, name))
        self.control_plane = ControlPlane(context, name)
        self.fleet = Fleet(context)
        # What makes it an OpenShift cluster. Each is called once, before the first client is let in.
        self.installers: list[Callable[[Api], None]] = []
        self.streams = Streams(context, self.control_plane.egress)
        # Those that its monitoring has beside the usual ones.
        self.alerts: list[Json] = []
        # The files of its routers' default certificate and of its key, once it has started.
        self.router_certificate: tuple[Path, Path]
        self._starting = threading.Lock()
        self._api: Api | None = None
        self.gate = Gate(self._port)
        self.url = f"https://127.0.0.1:{self.gate.port}"

    @property
    def started(self) -> bool:
        return self._api is not None

    @property
    def api(self) -> Api:
        with self._starting:
            if self._api is None:
                # Each attempt leaves an etcd's files, so a client in a loop would fill the disk.
                if self.control_plane.port:
                    raise RuntimeError(f"the control plane of {self.name} failed to start")
                api = self.control_plane.start()
                self.context.repeat(lambda: run_pods(api, self.context))
                self.fleet.attach(api)
                for install in self.installers:
                    install(api)
                self._api = api
            return self._api

    @cached_property
    def admin_kubeconfig(self) -> Path:
        return self.kubeconfig("admin", ["system:masters"])

    def kubeconfig(self, user: str, groups: Iterable[str] = ()) -> Path:
        return self.control_plane.kubeconfig(self.url, user, groups)

    def token_kubeconfig(self, account: str) -> Path:
        """That of a service account in the namespace `default`."""
        accounts = "/api/v1/namespaces/default/serviceaccounts"
        self.api.create(accounts, {"metadata": {"name": account}})
        token = self.api.request("POST", f"{accounts}/{account}/token", {"spec": {}})["status"]["token"]
        return self.control_plane.token_kubeconfig(self.url, account, token)

    def requests(self) -> list[Json]:
        """What clients have asked, from the API server's audit log."""
        log = self.control_plane.audit_log
        return [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []

    def writes(self) -> list[str]:
        """Those requests that could store something."""
        return [
            f"{entry['verb']} {entry['requestURI']}"
            for entry in self.requests()
            if entry["verb"] not in _READS
            and "selfsubject" not in entry["requestURI"]
            and "dryRun=All" not in entry["requestURI"]
        ]

    def _port(self) -> int:
        self.context.attempt(lambda: self.api)
        return self.control_plane.port
