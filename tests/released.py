"""The released collection, from this repository's history."""

from __future__ import annotations

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMMIT = "e66b4cf"
MISSING = f"git does not have the released commit {COMMIT}. A tarball or a shallow clone lacks that history."


def in_history() -> bool:
    if not (ROOT / ".git").exists():
        return False
    command = ["git", "cat-file", "-e", f"{COMMIT}^{{commit}}"]
    return subprocess.run(command, cwd=ROOT, capture_output=True, check=False).returncode == 0


def install(folder: Path) -> dict[str, str]:
    """The environment variables with which Ansible finds it in `folder`, and does not find the checkout."""
    target = folder / "ansible_collections" / "runbook" / "openshift"
    target.mkdir(parents=True)
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x"], input=archive, cwd=target, check=True)
    return {"ANSIBLE_COLLECTIONS_PATH": str(folder), "PYTHONPATH": str(folder)}
