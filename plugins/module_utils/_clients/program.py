# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Running a program that ships with OpenShift against one cluster."""

from __future__ import annotations

import base64
import json
import os
import shutil
import signal
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

from .._core.dicts import Json, present
from .._core.errors import RunbookError
from .kube import Kube


def find_program(name: str) -> str | None:
    return shutil.which(os.path.expanduser(name))


def write_kubeconfig(kube: Kube, folder: Path) -> Path:
    (folder / "kubeconfig").write_text(json.dumps(_kubeconfig(kube)))
    return folder / "kubeconfig"


def standalone_kubeconfig(kube: Kube) -> str:
    """It names no other file, so that it outlasts this process."""
    document = _kubeconfig(kube)
    for entry in (document["clusters"][0]["cluster"], document["users"][0]["user"]):
        for key in entry.keys() & {"certificate-authority", "client-certificate", "client-key"}:
            entry[f"{key}-data"] = base64.b64encode(Path(entry.pop(key)).read_bytes()).decode()
    return json.dumps(document)


def _kubeconfig(kube: Kube) -> Json:
    """The same server and identity as `kube` has, however the task gave them."""
    known = kube.configuration
    token = next((entry["value"].removeprefix("Bearer ") for entry in known.auth_settings().values()), None)
    trust = (
        {"certificate-authority": _absolute(known.ssl_ca_cert)}
        if known.verify_ssl
        else {"insecure-skip-tls-verify": True}
    )
    cluster = {"server": known.host, "proxy-url": known.proxy, "tls-server-name": known.tls_server_name, **trust}
    user = {"token": token, "client-certificate": _absolute(known.cert_file), "client-key": _absolute(known.key_file)}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "cluster", "cluster": present(cluster)}],
        "users": [{"name": "user", "user": present(user) | known.impersonation}],
        "contexts": [{"name": "context", "context": {"cluster": "cluster", "user": "user"}}],
        "current-context": "context",
    }


def run_program(command: list[str], timeout: float, kubeconfig: Path | None = None) -> str:
    """What it printed. Without a kubeconfig it is kept from the machine's own."""
    title = " ".join([Path(command[0]).name, *command[1:2]])
    try:
        done = subprocess.run(
            command,
            env=os.environ | {"KUBECONFIG": str(kubeconfig or os.devnull)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise RunbookError(f"'{title}' did not end within {timeout} s", "Run again.", code="timeout") from None
    except OSError as error:
        remedy = "Install the build for this machine."
        raise RunbookError(f"{command[0]} cannot be run ({error.strerror})", remedy, code="program_failed") from None
    if done.returncode:
        said = " ".join((done.stderr.strip() or done.stdout.strip()).splitlines()[-3:])
        raise RunbookError(f"'{title}' failed: {said}", "Remove the cause and run again.", code="program_failed")
    return done.stdout


class Running:
    """A program whose lines can be read while it runs. Leaving the block stops it, and so does a signal to us."""

    def __init__(self, command: list[str], kubeconfig: Path, folder: Path) -> None:
        self._command, self._folder = command, folder
        self._environment = os.environ | {"KUBECONFIG": str(kubeconfig)}
        self.output: list[str] = []
        self.errors: list[str] = []

    def __enter__(self) -> None:
        self._handlers = {number: signal.signal(number, _interrupt) for number in _SIGNALS}
        self._child = subprocess.Popen(
            self._command,
            cwd=self._folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            process_group=0,
            umask=0o077,
        )
        pipes = ((self._child.stdout, self.output), (self._child.stderr, self.errors))
        self._readers = [threading.Thread(target=_collect, args=pipe, daemon=True) for pipe in pipes]
        for reader in self._readers:
            reader.start()

    def __exit__(self, *_: object) -> None:
        if self._child.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        for reader in self._readers:
            reader.join(5)
        for number, handler in self._handlers.items():
            if signal.getsignal(number) is _interrupt:
                signal.signal(number, handler)

    @property
    def ended(self) -> bool:
        """True only once all that it said has been read."""
        return self._child.poll() is not None and not any(reader.is_alive() for reader in self._readers)

    @property
    def status(self) -> int | None:
        return self._child.poll()


_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def _interrupt(*_: object) -> None:
    """Ansible passes a Ctrl-C on more than once, and the second must not stop the clean-up."""
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise SystemExit("Interrupted.")


def _collect(pipe: IO[str], lines: list[str]) -> None:
    with pipe:
        for line in pipe:
            lines.append(line.rstrip())  # noqa: PERF401 - each is read as it comes


def _absolute(path: str | None) -> str | None:
    return os.path.abspath(path) if path else None
