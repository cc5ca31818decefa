"""Which servers a kubeconfig's CA data makes us trust: the same as `oc`, for requests and for WebSockets."""

import base64
import hashlib
import json
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from ansible_collections.runbook.openshift.plugins.module_utils._clients import kube_transport
from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube import NODES, Kube
from ansible_collections.runbook.openshift.plugins.module_utils._clients.kube_config import KubeTarget
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import ApiError
from ansible_collections.runbook.openshift.plugins.module_utils._core.run import Run
from sandbox.binaries import ensure_binaries
from sandbox.kubernetes.control_plane import kubeconfig_of
from sandbox.pki import WEEK, Authority, subject

pytestmark = pytest.mark.oldest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if key := self.headers["Sec-WebSocket-Key"]:
            accept = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
            self.send_response(101)
            self.send_header("Upgrade", "websocket")
            self.send_header("Connection", "Upgrade")
            self.send_header("Sec-WebSocket-Accept", base64.b64encode(accept).decode())
            self.end_headers()
        else:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"{}")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its certificate comes from an issuing CA below a root, as a public CA's does."""
    folder = tmp_path_factory.mktemp("pki")
    root, issuing, other = (Authority(folder, name) for name in ("root", "issuing", "other"))
    key = serialization.load_pem_private_key(issuing.key.read_bytes(), None).public_key()
    issuing.certificate.write_bytes(root.sign(subject("issuing"), key, WEEK, x509.BasicConstraints(True, None)))
    leaf, leaf_key = issuing.issue("api")
    files = {"leaf": leaf, "issuing": issuing.certificate, "root": root.certificate, "other": other.certificate}
    files["sibling"] = issuing.issue("sibling")[0]
    (folder / "chain").write_bytes(leaf.read_bytes() + issuing.certificate.read_bytes())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "chain", leaf_key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        listening.socket, listening.files = context.wrap_socket(listening.socket, server_side=True), files
        threading.Thread(target=listening.serve_forever, daemon=True).start()
        yield listening
        listening.shutdown()


@pytest.mark.parametrize("proxied", [False, True], ids=["direct", "proxied"])
@pytest.mark.parametrize(
    ("bundle", "more", "trusted"),
    [
        ("leaf", {}, True),
        ("leaf issuing", {}, True),
        ("issuing", {}, True),
        ("root", {}, True),
        ("leaf issuing", {"tls-server-name": "localhost"}, True),
        ("leaf issuing", {"tls-server-name": "another.example"}, False),
        ("other", {}, False),
        ("sibling", {}, False),
        ("", {}, False),
        ("", {"insecure-skip-tls-verify": True}, True),
    ],
    ids=str,
)
def test_we_trust_what_oc_trusts(server, proxy, tmp_path, monkeypatch, bundle, more, trusted, proxied):
    through = f"http://127.0.0.1:{proxy.server_address[1]}" if proxied else None
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "none.example" if proxied else "127.0.0.1")
    cluster = {"server": f"https://127.0.0.1:{server.server_port}", **more}
    if data := b"".join(server.files[name].read_bytes() for name in bundle.split()):
        cluster["certificate-authority-data"] = base64.b64encode(data).decode()
    path = tmp_path / "kubeconfig"
    path.write_text(json.dumps(kubeconfig_of("c", cluster, "u", {"token": "t"})))
    kube = Kube(Run({}, print), KubeTarget({"kubeconfig": str(path), "proxy": through}))

    def works(attempt):
        try:
            attempt()
        except (ApiError, ssl.SSLCertVerificationError):
            return False
        return True

    assert works(lambda: kube.get(NODES, "a")) is trusted
    assert works(lambda: kube_transport.open_websocket(kube.configuration, "/a", kube.address).shutdown()) is trusted
    if proxied:
        assert proxy.ports == {server.server_port}
    else:
        command = [ensure_binaries() / "oc", "--kubeconfig", path, "get", "--raw", "/a"]
        assert (subprocess.run(command, env={}, capture_output=True, check=False).returncode == 0) is trusted


def test_a_ca_file_that_is_none_is_named(tmp_path):
    (tmp_path / "ca").write_text("no certificate")
    for name in ("ca", "missing"):
        with pytest.raises(ApiError, match=f"The CA file .*{name} cannot be used"):
            Kube(Run({}, print), KubeTarget({"host": "127.0.0.1:1", "ca_cert": str(tmp_path / name)}))
