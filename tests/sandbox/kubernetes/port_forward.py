"""The kubelet's end of a port-forward over WebSockets. The real API server reaches it through its egress socket."""

from __future__ import annotations

import select
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from wsproto import ConnectionType, WSConnection, events
from wsproto.utilities import ProtocolError

from ..context import Context


class PortForwards:
    """`backend` gives the loopback port behind a namespace, a pod and one of its ports."""

    def __init__(self, context: Context, path: Path, backend: Callable[[str, str, int], int]) -> None:
        self._backend = backend
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(*context.serving)
        self.open = 0
        self._listener = socket.create_server(str(path), family=socket.AF_UNIX)
        context.services.append(self)
        threading.Thread(target=self._accept, daemon=True).start()

    def stop(self) -> None:
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, raw: socket.socket) -> None:
        with suppress(OSError, ProtocolError, KeyError), raw:
            raw.recv(4096)
            raw.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            with self._tls.wrap_socket(raw, server_side=True) as client:
                protocol = WSConnection(ConnectionType.SERVER)
                protocol.receive_data(client.recv(1 << 16))
                if isinstance(asked := next(protocol.events(), None), events.Request):
                    self._forward(client, protocol, asked)

    def _forward(self, client: ssl.SSLSocket, protocol: WSConnection, asked: events.Request) -> None:
        address = urlsplit(asked.target)
        namespace, pod = address.path.split("/")[2:4]
        port = int(parse_qs(address.query)["port"][0])
        with socket.create_connection(("127.0.0.1", self._backend(namespace, pod, port))) as server:
            client.sendall(protocol.send(events.AcceptConnection("v4.channel.k8s.io")))
            # Channel 0 has the data and channel 1 the errors. Each begins with the port.
            for channel in (b"\0", b"\1"):
                client.sendall(protocol.send(events.BytesMessage(channel + port.to_bytes(2, "little"))))
            self.open += 1
            try:
                _relay(client, protocol, server)
            finally:
                self.open -= 1


def _relay(client: ssl.SSLSocket, protocol: WSConnection, server: socket.socket) -> None:
    message = b""
    while True:
        source = client if client.pending() else select.select([client, server], [], [])[0][0]
        if not (data := source.recv(1 << 16)):
            return
        if source is server:
            client.sendall(protocol.send(events.BytesMessage(b"\0" + data)))
            continue
        protocol.receive_data(data)
        for event in protocol.events():
            if not isinstance(event, events.BytesMessage):
                return
            message += event.data
            if event.message_finished:
                server.sendall(message[1:])
                message = b""
