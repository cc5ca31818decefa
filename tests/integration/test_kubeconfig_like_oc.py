"""A kubeconfig leads us to the same server as the same user as it leads the real `oc`. Where `oc` fails, so do we."""

import base64
import json
import os
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube import NODES, Kube
from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube_config import KubeTarget
from ansible_collections.runbook.openshift.plugins.module_utils._clients.program import write_kubeconfig
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import RunbookError
from ansible_collections.runbook.openshift.plugins.module_utils._core.run import Run
from sandbox.binaries import ensure_binaries
from sandbox.gate import relay
from sandbox.kubernetes.control_plane import encoded
from sandbox.pki import Authority

pytestmark = pytest.mark.oldest

EXEC = "client.authentication.k8s.io/v1"
ANONYMOUS = {"message": 'nodes "a" is forbidden: User "system:anonymous" cannot get resource "nodes"'}


class WhoAmI(BaseHTTPRequestHandler):
    def do_GET(self):
        certificate = self.connection.getpeercert()
        headers = [(name.lower(), value) for name, value in self.headers.items()]
        seen = {
            "server": self.server.title,
            "certificate": certificate and certificate["subject"][-1][0][1],
            "headers": sorted([*each] for each in headers if each[0].startswith(("authorization", "impersonate"))),
        }
        known = seen["certificate"] or seen["headers"]
        self.send_response(200 if known else 403)
        self.end_headers()
        self.wfile.write(json.dumps(seen if known else ANONYMOUS).encode())

    def log_message(self, *_):
        pass


class Socks(socketserver.BaseRequestHandler):
    """It leads every name to this machine, as a tunnel into a private network would."""

    def handle(self):
        client = self.request
        client.recv(client.recv(2)[1])
        client.sendall(b"\5\0")
        length = client.recv(1)[0] if client.recv(4)[3] == 3 else 4
        client.recv(length)
        port = int.from_bytes(client.recv(2))
        client.sendall(b"\5\0\0\1" + bytes(6))
        self.server.uses += 1
        with socket.create_connection(("127.0.0.1", port)) as backend:
            relay(client, backend)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    authority = Authority(tmp_path_factory.mktemp("pki"), "ca")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*authority.issue("api"))
    context.verify_mode = ssl.CERT_OPTIONAL
    context.load_verify_locations(authority.certificate)
    with ExitStack() as stack:

        def start(server):
            server.daemon_threads = True
            threading.Thread(target=stack.enter_context(server).serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        ports = {}
        for title in ("staging", "production"):
            server = ThreadingHTTPServer(("127.0.0.1", 0), WhoAmI)
            server.socket, server.title = context.wrap_socket(server.socket, server_side=True), title
            ports[title] = start(server).server_port
        socks = start(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks))
        certificate, key = authority.issue("alice")
        yield SimpleNamespace(ports=ports, ca=authority.certificate, certificate=certificate, key=key, socks=socks)


def config(site, name="staging", *, at=None, cluster=None, user=None, **top):
    trusted = {"server": f"https://127.0.0.1:{site.ports[at or name]}", "certificate-authority": str(site.ca)}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": name, "cluster": trusted | (cluster or {})}],
        "users": [{"name": name, "user": {"token": name} if user is None else user}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        "current-context": name,
    } | {key.replace("_", "-"): value for key, value in top.items()}


def plugin(status=None, code=None, version=EXEC, **more):
    answer = {"apiVersion": version, "kind": "ExecCredential", "status": status}
    arguments = ["-c", code or f"print({json.dumps(answer)!r})"]
    return {
        "exec": {"apiVersion": EXEC, "command": sys.executable, "args": arguments, "interactiveMode": "Never", **more}
    }


def certificate(site):
    return {"client-certificate-data": encoded(site.certificate), "client-key-data": encoded(site.key)}


def oidc_user():
    claims = base64.urlsafe_b64encode(b'{"exp": 4000000000}').decode().rstrip("=")
    settings = {"idp-issuer-url": "https://127.0.0.1:1", "client-id": "oc", "id-token": f"e30.{claims}.e30"}
    return {"auth-provider": {"name": "oidc", "config": settings}}


TELL_SERVER = f"""
import json, os
server = json.loads(os.environ["KUBERNETES_EXEC_INFO"])["spec"]["cluster"]["server"]
status = {{"token": server + os.environ["MORE"]}}
print(json.dumps({{"apiVersion": "{EXEC}", "kind": "ExecCredential", "status": status}}))
"""
NO_CA = {"certificate-authority": ""}
# The files in KUBECONFIG, of which None does not exist.
WORKING = {
    "the first file's context": lambda s: [config(s), config(s, "production")],
    "a context from the second file": lambda s: [config(s, current_context=""), config(s, "production")],
    "the first file's cluster of a name": lambda s: [config(s), config(s, at="production", user={"token": "b"})],
    "a user in another file": lambda s: [config(s, users=[]), config(s, at="production", user={"token": "b"})],
    "empty and missing files": lambda s: [b"", None, config(s), b"# nothing\n"],
    "UTF-16": lambda s: [json.dumps(config(s)).encode("utf-16")],
    "null lists": lambda s: [config(s), {"clusters": None, "users": None, "contexts": None}],
    "paths from the file's folder": lambda s: [
        config(s, cluster={"certificate-authority": "ca"}, user={"tokenFile": "token"})
    ],
    "a token and its file": lambda s: [config(s, user={"token": "stale", "tokenFile": "token"})],
    "a certificate": lambda s: [config(s, user=certificate(s))],
    "a certificate and a token": lambda s: [config(s, user=certificate(s) | {"token": "t"})],
    "a password": lambda s: [config(s, user={"username": "u", "password": "p"})],
    "another user": lambda s: [
        config(s, user={"token": "t", "as": "bob", "as-groups": ["a", "b"], "as-user-extra": {"why": ["x"]}})
    ],
    "a plugin's token": lambda s: [config(s, user=plugin({"token": "issued"}, env=None))],
    "a plugin's certificate": lambda s: [
        config(s, user=plugin({"clientCertificateData": s.certificate.read_text(), "clientKeyData": s.key.read_text()}))
    ],
    "a plugin that is told of the cluster": lambda s: [
        config(s, user=plugin(code=TELL_SERVER, provideClusterInfo=True, env=[{"name": "MORE", "value": "!"}]))
    ],
    "a token beside a plugin": lambda s: [config(s, user=plugin({"token": "issued"}) | {"token": "t"})],
    "an OIDC token of the older kind": lambda s: [config(s, user=oidc_user())],
    "no verification": lambda s: [config(s, cluster=NO_CA | {"insecure-skip-tls-verify": True})],
}
FAILING = {
    "it has no current-context": lambda s: [config(s, current_context="")],
    "it has no context gone": lambda s: [config(s, current_context="gone"), config(s, "production")],
    "it has no server": lambda s: [config(s, clusters=[])],
    "the cluster staging twice": lambda s: [config(s, clusters=config(s)["clusters"] * 2)],
    "and insecure-skip-tls-verify": lambda s: [config(s, cluster={"insecure-skip-tls-verify": True})],
    "and certificate-authority-data": lambda s: [config(s, cluster={"certificate-authority-data": encoded(s.ca)})],
    "without a client-key": lambda s: [config(s, user={"client-certificate": str(s.certificate)})],
    "a token and a user name": lambda s: [config(s, user={"token": "t", "username": "u", "password": "p"})],
    "without as": lambda s: [config(s, user={"token": "t", "as-groups": ["a"]})],
    "a proxy-url that": lambda s: [config(s, cluster={"proxy-url": "ftp://127.0.0.1:1"})],
    "tokenFile .*gone cannot be read": lambda s: [config(s, user={"tokenFile": "gone"})],
    "has the wrong type": lambda s: [config(s, user={"token": 5})],
    "YAML error on line": lambda s: [config(s), b"a: [b"],
    "is not trusted": lambda s: [config(s, cluster=NO_CA)],
    "plugin no-such-helper cannot be started.* Ask ops": lambda s: [
        config(s, user=plugin(command="no-such-helper", installHint="Ask ops"))
    ],
    "failed: your login has lapsed": lambda s: [config(s, user=plugin(code="exit('your login has lapsed')"))],
    "did not print an ExecCredential": lambda s: [config(s, user=plugin({"token": "t"}, version=f"{EXEC}beta1"))],
    "that is no time": lambda s: [config(s, user=plugin({"token": "t", "expirationTimestamp": "soon"}))],
    "Nobody is signed in": lambda s: [config(s, user={})],
}


@pytest.fixture
def save(site, tmp_path, monkeypatch):
    def write(files):
        (tmp_path / "ca").write_bytes(site.ca.read_bytes())
        (tmp_path / "token").write_text("from-a-file\n")
        for index, content in enumerate(files):
            if content is not None:
                (tmp_path / str(index)).write_bytes(
                    content if isinstance(content, bytes) else json.dumps(content).encode()
                )
        monkeypatch.setenv("KUBECONFIG", os.pathsep.join(str(tmp_path / str(index)) for index in range(len(files))))

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return write


def as_oc():
    command = [ensure_binaries() / "oc", "get", "--raw", NODES.path("a")]
    environment = {"KUBECONFIG": os.environ["KUBECONFIG"]}
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    print(done.stderr)
    return None if done.returncode else json.loads(done.stdout)


def ours():
    return Kube(Run({}, print), KubeTarget({}))


@pytest.mark.parametrize("case", WORKING)
def test_the_same_server_and_user(site, save, case, tmp_path, monkeypatch):
    save(WORKING[case](site))
    seen = as_oc()
    assert seen is not None
    assert ours().get(NODES, "a") == seen
    if case in ("another user", "a plugin's certificate"):
        monkeypatch.setenv("KUBECONFIG", str(write_kubeconfig(ours(), tmp_path)))
        assert as_oc() == seen


@pytest.mark.parametrize("cause", FAILING)
def test_where_oc_fails_we_name_the_cause(site, save, cause):
    save(FAILING[cause](site))
    assert as_oc() is None
    with pytest.raises(RunbookError, match=cause):
        ours().get(NODES, "a")


def test_an_http_proxy_in_the_kubeconfig(site, save, proxy):
    save([config(site, cluster={"proxy-url": f"http://127.0.0.1:{proxy.server_address[1]}"})])
    seen = ours().get(NODES, "a")
    assert proxy.ports == {site.ports["staging"]}
    assert seen == as_oc()


def test_a_socks_proxy_looks_the_name_up_itself(site, save):
    private = {"server": f"https://api.invalid:{site.ports['staging']}", "tls-server-name": "localhost"}
    save([config(site, cluster=private | {"proxy-url": f"socks5://127.0.0.1:{site.socks.server_address[1]}"})])
    site.socks.uses = 0
    assert ours().get(NODES, "a") == as_oc()
    assert site.socks.uses == 2
