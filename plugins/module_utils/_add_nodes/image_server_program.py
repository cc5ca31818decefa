# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The program that serves one image. Its settings come on stdin.

It is run from its text, since Ansible removes a module's files when the task ends. So it imports nothing of ours.
"""

from __future__ import annotations

import json
import logging
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

from werkzeug import Request, Response, serving, utils


class Deadline:
    """It can be put off, but only until it has passed."""

    def __init__(self, seconds: float) -> None:
        self._at, self._changed = time.monotonic() + seconds, threading.Condition()

    def extend(self, seconds: float) -> bool:
        with self._changed:
            if self._at <= time.monotonic():
                return False
            self._at = max(self._at, time.monotonic() + seconds)
            return True

    def end(self) -> None:
        with self._changed:
            self._at = time.monotonic()
            self._changed.notify()

    def wait(self) -> None:
        with self._changed:
            while (left := self._at - time.monotonic()) > 0:
                self._changed.wait(left)


def serve(settings: dict[str, Any]) -> None:
    deadline = Deadline(settings["seconds"])

    @Request.application
    def application(request: Request) -> Response:
        if request.path != settings["path"]:
            return Response(status=404)
        if request.method == "POST":
            return Response(status=204 if deadline.extend(request.args.get("seconds", 0, int)) else 410)
        if request.method == "DELETE":
            # Before the answer, since the caller takes that to mean that no copy of the image is left.
            Path(settings["file"]).unlink(missing_ok=True)
            deadline.end()
            return Response(status=204)
        return utils.send_file(settings["file"], request.environ, "application/octet-stream", conditional=True)

    logging.disable()
    server = serving.make_server(settings["address"], settings["port"], application, threaded=True)
    os.write(1, b"%d\n" % server.port)
    # Unless its starter lives to put it on the list, nobody could stop it.
    if sys.stdin.readline():
        threading.Thread(target=server.serve_forever, daemon=True).start()
        deadline.wait()
        server.shutdown()


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    try:
        serve(settings)
    finally:
        Path(settings["file"]).unlink(missing_ok=True)


if __name__ == "__main__":
    main()
