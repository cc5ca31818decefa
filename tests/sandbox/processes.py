"""Child processes that cannot outlive the sandbox."""

from __future__ import annotations

import socket
import subprocess
import threading
from pathlib import Path

# A dozen Go programs share the cores. With these settings they use a sixth less CPU time, for more memory.
_GO_RUNTIME = {"GOGC": "400", "GOMAXPROCS": "1"}


class Processes:
    """They share a process group with a watchdog, which kills the group when our end of its pipe closes.

    So they end even if we are killed, and a Ctrl-C that is meant for the user's command does not reach them.
    SIGKILL is deliberate: the data is thrown away, and an API server with open watches takes a minute over SIGTERM.
    """

    def __init__(self) -> None:
        self._watchdog = subprocess.Popen(["sh", "-c", "read -r _; kill -9 0"], stdin=subprocess.PIPE, process_group=0)
        self._children: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()

    def start(self, program: Path, flags: dict[str, object], log: Path) -> subprocess.Popen[bytes]:
        command = [str(program), *(f"--{flag}={value}" for flag, value in flags.items())]
        with self._lock, open(log, "ab") as output:
            if self._watchdog.returncode is not None:
                raise RuntimeError("the sandbox has stopped")
            group = self._watchdog.pid
            child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=_GO_RUNTIME, process_group=group
            )
            self._children.append(child)
            return child

    def stop(self) -> None:
        with self._lock:
            self._watchdog.communicate()
            for child in self._children:
                child.wait()


def free_ports(number: int) -> list[int]:
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(number)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports
