"""Run those tests of `ansible-test sanity` that need no download, on a copy laid out as it demands."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Each of these builds an environment of its own, for which it fetches get-pip from Ansible's file server.
NEED_DOWNLOADS = (
    *("ansible-doc", "changelog", "import", "pep8", "pylint", "runtime-metadata", "validate-modules", "yamllint"),
)


def main() -> int:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.run(listing, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split("\0")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "ansible_collections", "runbook", "openshift")
        for name in names:
            if (ROOT / name).is_file():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, copy / name)
        subprocess.run(["git", "init", "--quiet"], cwd=copy, check=True)
        skipped = [*NEED_DOWNLOADS, *(() if shutil.which("shellcheck") else ("shellcheck",))]
        print(f"Not run: {', '.join(skipped)}", flush=True)
        python = f"{sys.version_info.major}.{sys.version_info.minor}"
        command = ["ansible-test", "sanity", "--local", "--python", python, *(f"--skip-test={n}" for n in skipped)]
        return subprocess.run(command, cwd=copy, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
