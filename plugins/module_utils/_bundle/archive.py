# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan of `bundle`: one archive with all that a customer needs."""

from __future__ import annotations

import hashlib
import json
import sys
import tarfile
from contextlib import suppress
from pathlib import Path

from .._clients.program import run_program
from .._core.destination import owned, writable
from .._core.dicts import Json
from .._core.errors import RunbookError
from .._core.files import private_folder
from .._core.plan import Change, Plan
from .._core.run import Run
from .._core.text import count
from .contents import BundleOptions, contents
from .own_files import OwnFiles

FOLDER, RECORD = "runbook-openshift", "bundle.json"


def plan_bundle(run: Run) -> Plan:
    options = run.options(BundleOptions)
    own = OwnFiles.read(options["contents"]["own"])
    dest, files, target = Path(options["dest"]), contents(options, own), _pip_options(options)
    sums = {name: hashlib.sha256(data).hexdigest() for name, data in sorted(files.items())}
    record = {"version": 1, "inputs": hashlib.sha256(json.dumps([sums, target]).encode()).hexdigest()}
    stored, secrets = _stored(dest), options["contents"]["secrets"]
    result: Json = {
        "dest": str(dest),
        "withheld": secrets,
        "left_out": [*options["contents"]["left_out"], *own.left_out],
    }
    if stored == record:
        return Plan([], [], result, lambda: result)
    shown = {"playbooks": sorted(Path(name).stem for name in files if name.startswith("playbooks/"))}
    change = Change("update" if stored else "create", "bundle", str(dest), stored and {}, shown)

    def apply() -> Json:
        dest.parent.mkdir(parents=True, exist_ok=True)
        with private_folder(dest.parent) as scratch:
            root = scratch / FOLDER
            for name, data in (files | {RECORD: json.dumps(record).encode()}).items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(data)
            run.progress("downloading the Python packages")
            _download(root, target, run.wait_timeout)
            run.progress(f"packing {count(len(list((root / 'wheels').iterdir())), 'wheel')}")
            _pack(root).replace(dest)
        run.record_change(change)
        return result

    checks = [owned(dest, "a bundle", foreign=dest.exists() and not stored), writable(dest), *own.checks()]
    return Plan(checks, [change], result, apply)


def _pip_options(options: BundleOptions) -> list[str]:
    version = (options["python_version"] or "").strip()
    platforms = [f"--platform={each.strip()}" for each in options["platforms"] if each.strip()]
    return [*([f"--python-version={version}"] if version else []), *platforms]


def _stored(dest: Path) -> Json | None:
    """The record is the archive's first file."""
    with suppress(OSError, ValueError, EOFError, tarfile.TarError), tarfile.open(dest) as archive:
        first = archive.next()
        if first and first.name == f"{FOLDER}/{RECORD}" and (file := archive.extractfile(first)):
            return dict(json.load(file))
    return None


def _download(root: Path, target: list[str], seconds: int) -> None:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:", *target]
    try:
        run_program([*command, f"--dest={root / 'wheels'}", f"--requirement={root / 'requirements.txt'}"], seconds)
    except RunbookError as error:
        raise RunbookError(
            f"pip could not download the Python packages. {error.cause}",
            "Check that pip reaches an index from here, and python_version and platforms.",
            code=error.code,
        ) from None


def _pack(root: Path) -> Path:
    paths = sorted((path for path in root.rglob("*") if path.is_file()), key=lambda path: (path.name != RECORD, path))
    sums = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(root)}\n" for path in paths)
    (root / "SHA256SUMS").write_text("".join(sums), encoding="utf-8")

    def plain(info: tarfile.TarInfo) -> tarfile.TarInfo:
        return info.replace(
            deep=False, uid=0, gid=0, uname="", gname="", mode=0o755 if info.name.endswith(".sh") else 0o644
        )

    packed = root.with_suffix(".tar.gz")
    with tarfile.open(packed, "w:gz", compresslevel=1) as archive:
        for path in (*paths, root / "SHA256SUMS"):
            archive.add(path, str(path.relative_to(root.parent)), filter=plain)
    return packed
