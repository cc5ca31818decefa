"""etcd and the Kubernetes servers, fetched once from conda-forge."""

from __future__ import annotations

import asyncio
import fcntl
import hashlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

# conda-forge has other builds for other processors, so etcd has a floor where Kubernetes has its minor version.
PACKAGES = ("kubernetes-server=1.34", "etcd>=3.4.16,<3.7", "openshift-cli=4.20", "rsync")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "runbook-openshift"
# Neither the newest ansible-core nor the oldest runs on every system's Python.
PYTHONS = {"newest": ("python 3.14.*", "pip"), "oldest": ("python 3.11.*", "pip")}
# For the test through a bastion.
SSH = ("openssh",)


def ensure_binaries() -> Path:
    """The folder of the programs. SANDBOX_BIN names one of the user's own."""
    if own := os.environ.get("SANDBOX_BIN"):
        return Path(own).resolve()
    return _ensure(PACKAGES, "etcd, Kubernetes, oc and rsync", "SANDBOX_BIN may name a folder of those programs.")


def ensure_ssh() -> Path:
    """The folder of ssh and sshd."""
    return _ensure(SSH, "OpenSSH", "")


def _prefix(packages: Sequence[str]) -> Path:
    return CACHE / f"programs-{hashlib.sha256(' '.join(packages).encode()).hexdigest()[:12]}"


def _ensure(packages: Sequence[str], what: str, otherwise: str) -> Path:
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (_prefix(packages) / "complete").exists():
            print(f"Fetching {what} from conda-forge (once)", file=sys.stderr)
            # In a process of its own, as rattler's threads would stay in ours.
            if subprocess.run([sys.executable, "-P", __file__, *packages], check=False).returncode:
                sys.exit(f"Could not fetch {', '.join(packages)}. {otherwise}")
    return _prefix(packages) / "bin"


async def _fetch(packages: Sequence[str]) -> None:
    import rattler

    gateway = rattler.Gateway(cache_dir=CACHE / "repodata")
    detected = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, gateway=gateway, virtual_packages=detected)
    await rattler.install(records, target_prefix=_prefix(packages), cache_dir=CACHE / "packages", show_progress=False)
    (_prefix(packages) / "complete").touch()


if __name__ == "__main__":
    if sys.argv[1] == "--python":
        age = sys.argv[2]
        own = os.environ.get(variable := f"{age.upper()}_PYTHON")
        print(own or _ensure(PYTHONS[age], "Python", f"{variable} may name one.") / "python")
        sys.exit()
    try:
        asyncio.run(_fetch(sys.argv[1:]))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)
