"""A real etcd, API server, controller manager and scheduler, on loopback."""

from __future__ import annotations

import base64
import json
import secrets
import signal
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from .. import Json
from ..binaries import ensure_binaries
from ..context import Context
from ..pki import WEEK, Authority
from ..processes import free_ports
from .api import Api, eventually

# The user of the simulators and controllers. The audit log leaves it out, and so holds only what clients did.
OWN_USER = "sandbox"
# It takes six on an idle machine.
START_SECONDS = 600


class ControlPlane:
    def __init__(self, context: Context, name: str) -> None:
        self._context, self._name = context, name
        self.folder = context.folder / name
        self.folder.mkdir()
        self.authority = Authority(self.folder, "client-ca")
        self.audit_log = self.folder / "audit.log"
        # Not in our folder: the path of a socket may have only about 100 characters.
        self.egress = Path(f"/tmp/runbook-egress-{secrets.token_hex(8)}")
        self.admin_token = secrets.token_hex(16)
        # Not a certificate, whose signature the API server would verify at each request.
        self._own_token = secrets.token_hex(16)
        self.port = 0
        # The address of a server that knows other tokens, as OpenShift's OAuth API server does.
        self.token_webhook = ""
        # The issuer of its service accounts' tokens, and the file of the key that signs them.
        self.issuer, self.signing_key = "https://kubernetes.default.svc", self.authority.key
        self._server: subprocess.Popen[bytes]
        self._flags: dict[str, object]

    def kubeconfig(self, server: str, user: str, groups: Iterable[str] = (), life: timedelta = WEEK) -> Path:
        certificate, key = self.authority.issue(user, groups, life)
        cluster = {"server": server, "certificate-authority-data": encoded(self._context.authority.certificate)}
        identity = {"client-certificate-data": encoded(certificate), "client-key-data": encoded(key)}
        return self._write(f"{user}.kubeconfig", kubeconfig_of(self._name, cluster, user, identity))

    def token_kubeconfig(self, server: str, user: str, token: str) -> Path:
        cluster = {"server": server, "certificate-authority-data": encoded(self._context.authority.certificate)}
        return self._write(f"{user}.kubeconfig", kubeconfig_of(self._name, cluster, user, {"token": token}))

    def start(self) -> Api:
        # Another process can take a port between our finding it and the server's binding it.
        for _ in range(3):
            if api := self._start_servers():
                break
        else:
            logs = "".join(log.read_text()[-1500:] for log in self.folder.glob("*.log"))
            raise RuntimeError(f"the control plane of {self._name} did not start:\n{logs}")
        own = self.token_kubeconfig(f"https://127.0.0.1:{self.port}", OWN_USER, self._own_token)
        common = {
            "kubeconfig": own,
            "leader-elect": "false",
            "secure-port": 0,
            "kube-api-qps": 200,
            "kube-api-burst": 400,
        }
        # The scheduler tries a Pending pod again just before it forgets a deleted node, so it may still count it.
        # Its next try comes after this time, which is five minutes on a real cluster.
        retry = {"pod-max-in-unschedulable-pods-duration": "5s"}
        self._controllers = [
            self._run("kube-scheduler", common | retry),
            self._run("kube-controller-manager", common | self._controller_flags()),
        ]
        return api

    def restart(self, api: Api) -> None:
        """Only the API server."""
        self._server.kill()
        self._server.wait()
        self._server = self._run("kube-apiserver", self._flags)
        eventually(api.ready, f"the API server of {self._name}")

    def stop_controllers(self) -> None:
        for controller in self._controllers:
            controller.kill()

    @contextmanager
    def controllers_paused(self) -> Iterator[None]:
        """As on a machine that is too busy to run them."""
        for controller in self._controllers:
            controller.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            for controller in self._controllers:
                controller.send_signal(signal.SIGCONT)

    def _start_servers(self) -> Api | None:
        store, peer, self.port = free_ports(3)
        clients, peers = f"http://127.0.0.1:{store}", f"http://127.0.0.1:{peer}"
        etcd = {
            "data-dir": self.folder / f"etcd-{store}",
            "listen-client-urls": clients,
            "advertise-client-urls": clients,
            "listen-peer-urls": peers,
            "initial-advertise-peer-urls": peers,
            "initial-cluster": f"default={peers}",
            "unsafe-no-fsync": "true",
        }
        self._flags = self._api_flags(clients)
        servers = [self._run("etcd", dict(etcd)), self._run("kube-apiserver", self._flags)]
        self._server = servers[1]
        api = Api(self.port, self._context.authority.certificate, self._own_token)

        def crashed() -> bool:
            return any(server.poll() is not None for server in servers)

        eventually(lambda: crashed() or api.ready(), f"the API server of {self._name}", START_SECONDS, pause=0.2)
        if not crashed():
            return api
        for server in servers:
            server.kill()
        return None

    def _api_flags(self, etcd: str) -> dict[str, object]:
        audit = {
            "apiVersion": "audit.k8s.io/v1",
            "kind": "Policy",
            "omitStages": ["RequestReceived"],
            "rules": [{"level": "None", "users": [OWN_USER, "system:apiserver"]}, {"level": "Metadata"}],
        }
        # Kubelets are reached through a socket, so that `oc logs` never dials the address in a Node.
        socket = {"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": str(self.egress)}}}
        egress = {
            "apiVersion": "apiserver.k8s.io/v1beta1",
            "kind": "EgressSelectorConfiguration",
            "egressSelections": [{"name": "cluster", "connection": socket}],
        }
        tokens = f"{self.admin_token},token-admin,1,system:masters\n{self._own_token},{OWN_USER},2,system:masters\n"
        (self.folder / "tokens.csv").write_text(tokens)
        webhook: Json = {}
        if self.token_webhook:
            config = self.token_kubeconfig(self.token_webhook, "token-webhook", "")
            webhook = {"config-file": config, "version": "v1", "cache-ttl": "0s"}
        return {
            **{f"authentication-token-webhook-{name}": value for name, value in webhook.items()},
            "etcd-servers": etcd,
            "bind-address": "127.0.0.1",
            "secure-port": self.port,
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "service-cluster-ip-range": "172.30.0.0/16",
            "tls-cert-file": self._context.serving[0],
            "tls-private-key-file": self._context.serving[1],
            "service-account-issuer": self.issuer,
            "service-account-key-file": self.signing_key,
            "service-account-signing-key-file": self.signing_key,
            "client-ca-file": self.authority.certificate,
            "token-auth-file": self.folder / "tokens.csv",
            "authorization-mode": "Node,RBAC",
            # So that exec reaches the simulated kubelet as a WebSocket, not as SPDY.
            "feature-gates": "TranslateStreamCloseWebsocketRequests=false",
            "allow-privileged": "true",
            "disable-admission-plugins": "ServiceAccount",
            "egress-selector-config-file": self._write("egress.json", egress),
            "audit-policy-file": self._write("audit.json", audit),
            "audit-log-path": self.audit_log,
        }

    def _controller_flags(self) -> dict[str, object]:
        return {
            "service-account-private-key-file": self.signing_key,
            "root-ca-file": self._context.authority.certificate,
            "cluster-signing-cert-file": self.authority.certificate,
            "cluster-signing-key-file": self.authority.key,
            "flex-volume-plugin-dir": self.folder / "flex",
            # Simulated kubelets send no heartbeats.
            "node-monitor-grace-period": "24h",
            "node-monitor-period": "1s",
        }

    def _run(self, program: str, flags: dict[str, object]) -> subprocess.Popen[bytes]:
        return self._context.processes.start(ensure_binaries() / program, flags, self.folder / f"{program}.log")

    def _write(self, name: str, document: Json) -> Path:
        (self.folder / name).write_text(json.dumps(document, indent=2))
        return self.folder / name


def encoded(path: Path) -> str:
    return base64.b64encode(path.read_bytes()).decode()


def kubeconfig_of(cluster_name: str, cluster: Json, user_name: str, user: Json) -> Json:
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": cluster_name, "cluster": cluster}],
        "users": [{"name": user_name, "user": user}],
        "contexts": [{"name": user_name, "context": {"cluster": cluster_name, "user": user_name}}],
        "current-context": user_name,
    }
