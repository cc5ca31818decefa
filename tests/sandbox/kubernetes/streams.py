"""The kubelet's end of port-forward, exec and logs. The real API server reaches it through its egress socket."""

from __future__ import annotations

import json
import select
import socket
import ssl
import subprocess
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from wsproto import ConnectionType, WSConnection, events
from wsproto.utilities import ProtocolError

from ..context import Context

# Real seconds, which a container runtime takes to start a command.
SECONDS_TO_EXECUTE = 0.1


class Stream:
    """One request. On a WebSocket, the first byte of each message is its channel."""

    def __init__(self, client: ssl.SSLSocket) -> None:
        self._client, self._head = client, client.recv(1 << 16)
        address = urlsplit(self._head.split()[1].decode())
        self.verb, self.namespace, self.pod = address.path.split("/")[1:4]
        self.query = parse_qs(address.query)
        self._protocol = WSConnection(ConnectionType.SERVER)
        # A fault: oc before 4.21 discards a message that comes before it has opened its channels, as happens on a
        # busy machine. It does the same, every time, with one for a channel that it never opens.
        self.loses_first_output = False

    def text(self, lines: Iterable[str]) -> None:
        self._client.sendall(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        for line in lines:
            self._client.sendall(b"%x\r\n%s\n\r\n" % (len(line.encode()) + 1, line.encode()))
        self._client.sendall(b"0\r\n\r\n")

    def forward(self, port: int, backend: int) -> None:
        with socket.create_connection(("127.0.0.1", backend)) as server:
            self._accept("v4.channel.k8s.io")
            # Channel 0 has the data and channel 1 the errors. Each begins with the port.
            for channel in (0, 1):
                self._send(channel, port.to_bytes(2, "little"))
            self._relay(server, 0)

    def execute(self, command: list[str]) -> None:
        self._accept("v5.channel.k8s.io")
        time.sleep(SECONDS_TO_EXECUTE)
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                child = subprocess.Popen(
                    command, stdin=theirs.fileno(), stdout=theirs.fileno(), stderr=subprocess.DEVNULL
                )
            self._relay(ours, 1)
        cause = {"reason": "ExitCode", "message": str(child.wait())}
        failure = {"status": "Failure", "reason": "NonZeroExitCode", "details": {"causes": [cause]}}
        self._send(3, json.dumps(failure if child.returncode else {"status": "Success"}).encode())
        self._client.sendall(self._protocol.send(events.CloseConnection(1000)))
        self._client.recv(1 << 16)

    def _accept(self, subprotocol: str) -> None:
        self._protocol.receive_data(self._head)
        next(self._protocol.events())
        self._client.sendall(self._protocol.send(events.AcceptConnection(subprotocol)))

    def _send(self, channel: int, data: bytes) -> None:
        self._client.sendall(self._protocol.send(events.BytesMessage(bytes([channel]) + data)))

    def _relay(self, server: socket.socket, channel: int) -> None:
        client, message = self._client, b""
        while True:
            if self.loses_first_output:
                # Before the program gets any input. Otherwise its answer to that could be lost in the same read.
                source = server
            else:
                source = client if client.pending() else select.select([client, server], [], [])[0][0]
            if not (data := source.recv(1 << 16)):
                return
            if source is server:
                self._send(99 if self.loses_first_output else channel, data)
                self.loses_first_output = False
                continue
            self._protocol.receive_data(data)
            for event in self._protocol.events():
                if isinstance(event, events.Ping):
                    client.sendall(self._protocol.send(event.response()))
                elif not isinstance(event, events.BytesMessage):
                    return
                elif (message := message + event.data) and event.message_finished:
                    # Channel 255 closes another.
                    server.shutdown(socket.SHUT_WR) if message[0] == 255 else server.sendall(message[1:])
                    message = b""


class Streams:
    def __init__(self, context: Context, path: Path) -> None:
        self._path = path
        # By what the name of the pod's namespace begins with.
        self.handlers: dict[str, Callable[[Stream], None]] = {}
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(*context.serving)
        self.open: set[Stream] = set()
        self._listener = socket.create_server(str(path), family=socket.AF_UNIX)
        context.services.append(self)
        threading.Thread(target=self._accept, daemon=True).start()

    def stop(self) -> None:
        self._listener.close()
        self._path.unlink(missing_ok=True)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, raw: socket.socket) -> None:
        with suppress(OSError, ProtocolError, LookupError, ValueError), raw:
            raw.recv(4096)
            raw.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            with self._tls.wrap_socket(raw, server_side=True) as client:
                self.open.add(stream := Stream(client))
                try:
                    prefix = max(filter(stream.namespace.startswith, self.handlers), key=len)
                    self.handlers[prefix](stream)
                finally:
                    self.open.discard(stream)
