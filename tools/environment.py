"""Set up a virtual environment for this checkout, and a folder in which Ansible finds it as a collection.

    python3 tools/environment.py NAME    install tests/requirements/NAME.txt if it has changed
    python3 tools/environment.py path    print the value for ANSIBLE_COLLECTIONS_PATH

It runs before anything is installed, so it uses the standard library alone.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "runbook-openshift"
# Not worth compiling ahead: the SDKs' asynchronous twins, and the services of OCI's SDK that are never called.
UNUSED = r"/aio/|/oci/(?!(core|object_storage|work_requests|_vendor|auth|retry)/)\w+/"


def collections_path() -> Path:
    """Outside the checkout, because a link to it from within would send every tool round in circles."""
    folder = CACHE / "collections" / hashlib.sha256(bytes(ROOT)).hexdigest()[:12]
    link = folder / "ansible_collections" / "runbook" / "openshift"
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(ROOT)
    return folder


def install(name: str) -> None:
    home = ROOT / (".venv" if name in ("sandbox", "dev") else f".venv-{name}")
    lists = [*sorted(ROOT.glob("requirements*.txt")), *sorted((ROOT / "tests" / "requirements").glob("*.txt"))]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in lists)).hexdigest()
    home.mkdir(exist_ok=True)
    with open(home / f"installed-{name}", "a+") as stamp, open(home / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        stamp.seek(0)
        if stamp.read() == digest:
            return
        print(f"Installing Python packages into {home.name} (about a minute, once)", file=sys.stderr)
        if not (home / "bin" / "pip").exists():
            venv.create(home, with_pip=True, symlinks=True)
        requirements = ROOT / "tests" / "requirements" / f"{name}.txt"
        python = str(home / "bin" / "python")
        command = [python, "-m", "pip", "install", "--quiet", "--no-compile", "--requirement", str(requirements)]
        outcome = subprocess.run(command, capture_output=True, text=True, check=False)
        if outcome.returncode:
            sys.exit(f"{outcome.stderr}\npip could not install {requirements}.")
        # Otherwise Python compiles a file at its first import, and most files are never imported.
        if sys.dont_write_bytecode:
            # Some packages hold files that are not meant to compile, which pip overlooks too.
            subprocess.run([python, "-m", "compileall", "-qq", "-j0", "-x", UNUSED, str(home / "lib")], check=False)
        stamp.truncate(0)
        stamp.write(digest)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this may be started by any python3
        sys.exit("Python 3.11 or later is needed. Name one with PYTHON=/path/to/python3.")
    if sys.argv[1] == "path":
        print(collections_path())
    else:
        install(sys.argv[1])
