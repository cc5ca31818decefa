"""etcd and the Kubernetes servers, fetched once from conda-forge."""

from __future__ import annotations

import asyncio
import fcntl
import hashlib
import os
import subprocess
import sys
from pathlib import Path

# conda-forge has other builds for other processors, so etcd has a floor where Kubernetes has its minor version.
PACKAGES = ("kubernetes-server=1.34", "etcd>=3.4.16,<3.7", "openshift-cli=4.20", "rsync")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "runbook-openshift"
PREFIX = CACHE / f"programs-{hashlib.sha256(' '.join(PACKAGES).encode()).hexdigest()[:12]}"


def ensure_binaries() -> Path:
    """The folder of the programs. SANDBOX_BIN names one of the user's own."""
    if own := os.environ.get("SANDBOX_BIN"):
        return Path(own).resolve()
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (PREFIX / "complete").exists():
            print("Fetching etcd, Kubernetes, oc and rsync from conda-forge (240 MB, once)", file=sys.stderr)
            # In a process of its own, as rattler's threads would stay in ours.
            if subprocess.run([sys.executable, "-P", __file__], check=False).returncode:
                sys.exit(f"Could not fetch {', '.join(PACKAGES)}. SANDBOX_BIN may name a folder of those programs.")
    return PREFIX / "bin"


async def _fetch() -> None:
    import rattler

    gateway = rattler.Gateway(cache_dir=CACHE / "repodata")
    detected = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], PACKAGES, gateway=gateway, virtual_packages=detected)
    await rattler.install(records, target_prefix=PREFIX, cache_dir=CACHE / "packages", show_progress=False)
    (PREFIX / "complete").touch()


if __name__ == "__main__":
    try:
        asyncio.run(_fetch())
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)
