"""A loopback port that starts the server behind it when the first client comes."""

from __future__ import annotations

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress


class Gate:
    def __init__(self, open_backend: Callable[[], int]) -> None:
        self._open_backend = open_backend
        # While it is set, it serves each client in place of the server.
        self.front: Callable[[socket.socket], None] | None = None
        self._clients: set[socket.socket] = set()
        self._away_until = 0.0
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self.port: int = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def stop(self) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def go_away(self, seconds: float) -> None:
        """As a server that restarts: it drops its connections, and takes none for a while."""
        self._away_until = time.monotonic() + seconds
        for client in list(self._clients):
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        if time.monotonic() < self._away_until:
            client.close()
            return
        if front := self.front:
            with suppress(OSError), client:
                front(client)
            return
        self._clients.add(client)
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self._open_backend())) as server:
            relay(client, server)
        self._clients.discard(client)


def relay(client: socket.socket, server: socket.socket) -> None:
    replies = threading.Thread(target=_pump, args=(server, client), daemon=True)
    replies.start()
    _pump(client, server)
    replies.join()


def _pump(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(1 << 20):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)
