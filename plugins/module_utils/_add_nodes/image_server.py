# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Serving an image to BMCs, which read it in pieces all through the install. So the server outlives the task."""

from __future__ import annotations

import inspect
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
            return [url for url in json.loads(self._list.read_bytes())["urls"] if _ask("HEAD", url)]
        except (OSError, ValueError, KeyError):
            return []

    def start(self, token: str, address: str, port: int, seconds: int) -> str:
        """The image's address, at which it is served for `seconds` from now, or longer."""
        with needs("werkzeug"):
            from . import image_server_program

        running, path = self.running(), f"/{token}/node.iso"
        host = f"[{address}]" if ":" in address else address
        origin = f"http://{host}:{port}/" if port else f"http://{host}:"
        for url in running:
            # One of version 0.1.0 cannot be extended, and answers 200.
            if url.startswith(origin) and url.endswith(path) and _ask("POST", f"{url}?seconds={seconds}") == 204:
                return url
        # It reads through a link of its own, so that a new build does not change what a host is reading.
        link = self._image.with_name(f".{self._image.name}.{os.urandom(4).hex()}")
        os.link(self._image, link)
        settings = {"file": str(link), "path": path, "address": address, "port": port, "seconds": seconds}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        child: Any = subprocess.Popen(
            [sys.executable, "-c", inspect.getsource(image_server_program)],
            cwd="/",
            start_new_session=True,
            text=True,
            **pipes,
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
            _ask("DELETE", url)
        self._list.unlink(missing_ok=True)


def _ask(method: str, url: str) -> int | None:
    """The status, if it is one of success."""
    with suppress(OSError), build_opener(ProxyHandler({})).open(Request(url, method=method), timeout=5) as reply:
        return int(reply.status)
    return None
