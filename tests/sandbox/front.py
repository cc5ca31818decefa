"""A reverse proxy for one request, which passes watches and WebSockets on as they come."""

from __future__ import annotations

import select
import socket
import ssl
from dataclasses import dataclass
from http.client import parse_headers
from io import BytesIO

from .kubernetes.cluster import Cluster


@dataclass
class Request:
    client: ssl.SSLSocket
    method: str
    path: str
    headers: list[tuple[str, str]]
    # What has arrived of the body.
    rest: bytes

    @classmethod
    def read(cls, client: ssl.SSLSocket) -> Request:
        data = b""
        while b"\r\n\r\n" not in data:
            if not (more := client.recv(1 << 16)):
                raise ConnectionError
            data += more
        head, _, rest = data.partition(b"\r\n\r\n")
        line, _, fields = head.partition(b"\r\n")
        method, path, _ = line.decode().split()
        return cls(client, method, path, parse_headers(BytesIO(fields)).items(), rest)

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key.lower() == name), "")

    def answer(self, status: int, text: str, kind: str = "text/plain") -> None:
        head = f"HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nContent-Length: {len(text)}\r\nConnection: close"
        self.client.sendall(f"{head}\r\n\r\n{text}".encode())

    def impersonate(self, cluster: Cluster, user: str, groups: list[str]) -> None:
        self.headers = [each for each in self.headers if each[0].lower() != "authorization"]
        self.headers += [("Authorization", f"Bearer {cluster.control_plane.admin_token}"), ("Impersonate-User", user)]
        self.headers += [("Impersonate-Group", group) for group in groups]

    def forward(self, cluster: Cluster) -> None:
        headers = self.headers
        if not self.header("upgrade"):
            headers = [*(each for each in headers if each[0].lower() != "connection"), ("Connection", "close")]
        lines = [f"{self.method} {self.path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers)]
        cluster.api.ready()
        tls = ssl.create_default_context(cafile=cluster.context.authority.certificate)
        raw = socket.create_connection(("127.0.0.1", cluster.control_plane.port))
        with tls.wrap_socket(raw, server_hostname="127.0.0.1") as server:
            server.sendall("\r\n".join([*lines, "", ""]).encode() + self.rest)
            _relay(self.client, server)


def _relay(client: ssl.SSLSocket, server: ssl.SSLSocket) -> None:
    """In one thread, as a TLS socket cannot serve two."""
    peers = {client: server, server: client}
    while True:
        source = next((each for each in peers if each.pending()), None) or select.select(list(peers), [], [])[0][0]
        source.setblocking(False)
        try:
            data = source.recv(1 << 16)
        except ssl.SSLWantReadError:
            continue
        finally:
            source.setblocking(True)
        if not data:
            return
        peers[source].sendall(data)
