# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Serving an image to BMCs, which read it in pieces all through the install. So the server outlives the task."""

from __future__ import annotations

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from .._core.errors import RunbookError, needs
from .._core.files import write_atomically

# It runs by itself, as Ansible removes this module's files when the task ends. It holds the image open through a
# private link, so that a new build does not change what a host is reading. Its settings come on stdin.
_PROGRAM = """
import json, logging, os, sys, threading
from werkzeug import Request, Response, serving, utils

settings = json.loads(sys.stdin.readline())

@Request.application
def serve(request):
    if request.path != settings["path"]:
        return Response(status=404)
    if request.method == "DELETE":
        threading.Timer(0.1, server.shutdown).start()
        return Response(status=204)
    return utils.send_file(settings["file"], request.environ, "application/octet-stream", conditional=True)

try:
    logging.disable()
    server = serving.make_server(settings["address"], settings["port"], serve, threaded=True)
    print(server.port, flush=True)
    # Unless its starter lives to put it on the list, nobody could stop it.
    if not sys.stdin.readline():
        sys.exit()
    limit = threading.Timer(settings["seconds"], server.shutdown)
    limit.daemon = True
    limit.start()
    server.serve_forever()
finally:
    os.unlink(settings["file"])
"""


def own_address(toward: str) -> str:
    """This machine's address on the route to a server. Nothing is sent."""
    family, kind, _, _, address = socket.getaddrinfo(urlsplit(toward).hostname, 443, type=socket.SOCK_DGRAM)[0]
    with socket.socket(family, kind) as probe:
        probe.connect(address)
        return str(probe.getsockname()[0])


class Servers:
    """Those of one image's path. A file beside it lists them, for the run that stops them."""

    def __init__(self, image: Path) -> None:
        self._image, self._list = image, image.with_name(f".{image.name}.servers")

    def running(self) -> list[str]:
        try:
            return [url for url in json.loads(self._list.read_bytes())["urls"] if _answers("HEAD", url)]
        except (OSError, ValueError, KeyError):
            return []

    def start(self, token: str, address: str, port: int, seconds: int) -> str:
        with needs("werkzeug"):
            import werkzeug  # noqa: F401

        running, path = self.running(), f"/{token}/node.iso"
        host = f"[{address}]" if ":" in address else address
        if own := next((url for url in running if url.endswith(path) and url.startswith(f"http://{host}:")), None):
            return own
        link = self._image.with_name(f".{self._image.name}.{os.urandom(4).hex()}")
        os.link(self._image, link)
        settings = {"file": str(link), "path": path, "address": address, "port": port, "seconds": seconds}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        child: Any = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM], cwd="/", start_new_session=True, text=True, **pipes
        )
        with child.stdin, child.stdout:
            print(json.dumps(settings), file=child.stdin, flush=True)
            if not (bound := child.stdout.readline().strip()):
                remedy = "Give another serve_address or serve_port."
                raise RunbookError(f"Could not serve the image on {host}:{port}", remedy, code="serve_failed")
            url = f"http://{host}:{bound}{path}"
            write_atomically(self._list, json.dumps({"version": 1, "urls": [*running, url]}), 0o600)
            print(file=child.stdin)
        return url

    def stop(self) -> None:
        for url in self.running():
            _answers("DELETE", url)
        self._list.unlink(missing_ok=True)


def _answers(method: str, url: str) -> bool:
    with suppress(OSError), build_opener(ProxyHandler({})).open(Request(url, method=method), timeout=5):
        return True
    return False
