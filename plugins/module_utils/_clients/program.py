# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Running a program that ships with OpenShift against one cluster."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .._core.data import present
from .._core.errors import RunbookError
from .kube import Kube


def find_program(name: str) -> str | None:
    return shutil.which(os.path.expanduser(name))


@contextmanager
def private_folder() -> Iterator[Path]:
    """For the files in which secrets reach a program. Only our own user can enter it."""
    with tempfile.TemporaryDirectory(prefix="runbook-") as folder:
        yield Path(folder)


def write_kubeconfig(kube: Kube, folder: Path) -> Path:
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
    document = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "cluster", "cluster": present(cluster)}],
        "users": [{"name": "user", "user": present(user)}],
        "contexts": [{"name": "context", "context": {"cluster": "cluster", "user": "user"}}],
        "current-context": "context",
    }
    (folder / "kubeconfig").write_text(json.dumps(document))
    return folder / "kubeconfig"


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


def _absolute(path: str | None) -> str | None:
    return os.path.abspath(path) if path else None
