"""An HTTPS service on loopback that records every request and can be made to fail."""

from __future__ import annotations

import json
import logging
import re
import socket
import ssl
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flask import Flask, Response, g, request
from werkzeug.serving import make_server

from . import Json
from .context import Context


@dataclass
class Fault:
    """Answer `times` matching requests with `status`. With `handled` they take effect first: the reply is lost.

    A status of 0 drops the connection.
    """

    method: str
    path: str
    status: int
    body: Json | str = ""
    times: float = float("inf")
    handled: bool = False
    headers: dict[str, str] = field(default_factory=dict)

    def strikes(self, *, handled: bool) -> bool:
        if self.times <= 0 or handled != self.handled:
            return False
        hit = bool(re.fullmatch(self.method, request.method) and re.search(self.path, request.path, re.IGNORECASE))
        self.times -= hit
        return hit

    def reply(self) -> Response:
        if not self.status:
            request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        if isinstance(self.body, str):
            return Response(self.body, self.status or 500, self.headers, mimetype="text/html")
        return reply(self.body, self.status, self.headers)


def reply(body: Json | None, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response("" if body is None else json.dumps(body), status, headers, mimetype="application/json")


class Server:
    """An application on a loopback port. `serving` has the files of its certificate and its key."""

    def __init__(self, context: Context, app: Any, serving: tuple[Path, Path]) -> None:
        logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*serving)
        self._server = make_server("127.0.0.1", 0, app, threaded=True, ssl_context=tls)
        self.url = f"https://127.0.0.1:{self._server.port}"
        context.services.append(self)
        threading.Thread(target=self._server.serve_forever, args=(0.2,), daemon=True).start()

    def stop(self) -> None:
        self._server.shutdown()


class Service:
    def __init__(self, context: Context, name: str) -> None:
        self.context = context
        self.app = Flask(__name__)
        self.faults: list[Fault] = []
        # The seconds that each answer takes.
        self.latency = 0.0
        self.requests: list[Json] = []
        # Each is given every exchange that the simulator itself answered, and returns what upstream's schema dislikes.
        self.validators: list[Callable[[Json, Any], list[str]]] = []
        self._log = context.folder / f"{name}-requests.jsonl"
        self.app.before_request(self._before)
        self.app.after_request(self._after)
        self.app.teardown_request(self._teardown)
        self._server = Server(context, self.app, context.serving)
        self.url = self._server.url

    def writes(self) -> list[str]:
        """The requests that could store something, refused ones too. Signing in, dry runs and questions do not."""
        return [
            f"{entry['method']} {entry['path']}"
            for entry in self.requests
            if entry["method"] != "GET"
            and not entry["path"].endswith(("/token", "/checkNameAvailability"))
            and "dryRun" not in entry["query"]
        ]

    def _before(self) -> Response | None:
        request.get_data()
        self.context.lock.acquire()
        g.fault = next((fault for fault in self.faults if fault.strikes(handled=False)), None)
        return g.fault.reply() if g.fault else None

    def _after(self, response: Response) -> Response:
        entry = {
            "method": request.method,
            "path": request.path,
            "query": request.args.to_dict(),
            "body": request.get_json(silent=True),
            "status": response.status_code,
        }
        self.requests.append(entry)
        with open(self._log, "a") as log:
            print(json.dumps(entry), file=log)
        if g.fault:
            return response
        for validate in self.validators:
            self.context.defects += validate(
                entry, json.loads(response.data) if response.is_json and response.data else None
            )
        lost = next((fault for fault in self.faults if fault.strikes(handled=True)), None)
        return lost.reply() if lost else response

    def _teardown(self, error: BaseException | None) -> None:
        if error:
            self.context.defects.append(f"{request.method} {request.path} crashed the simulator: {error!r}")
        self.context.lock.release()
        time.sleep(self.latency)
