# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The record beside an image: what went into it, its checksum, and when it expires."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from .._core.files import write_atomically
from .._core.shapes import Each, Maybe, misfit

_SHAPE = {
    **dict.fromkeys(["files", "inputs", "hosts"], Each(str)),
    "built_at": str,
    "expires_at": Maybe(str),
    "token": str,
}


@dataclass(frozen=True)
class ImageRecord:
    """`files` has each one's SHA-256, and `inputs` and `hosts` their fingerprints. `token` is for a secret URL."""

    files: dict[str, str]
    inputs: dict[str, str]
    hosts: dict[str, str]
    built_at: str
    expires_at: str | None
    token: str

    @classmethod
    def read(cls, path: Path) -> ImageRecord | None:
        try:
            document = json.loads(path.read_bytes())
            if misfit(document, _SHAPE):
                return None
            record = cls(**{name: document[name] for name in cls.__dataclass_fields__})
            # A time that cannot be read raises.
            record.lasts(0)
            return record if all(Path(name).name == name for name in record.files) else None
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return None

    def write(self, path: Path) -> None:
        write_atomically(path, json.dumps({"version": 1, **asdict(self)}, indent=2), 0o600)

    def lasts(self, minutes: int) -> bool:
        return datetime.fromisoformat(self.expires_at or self.built_at) > datetime.now(UTC) + timedelta(minutes=minutes)

    def intact(self, folder: Path) -> bool:
        return all((folder / name).is_file() and checksum(folder / name) == own for name, own in self.files.items())


def record_path(dest: Path, *, pxe: bool = False) -> Path:
    return dest / "node-image.json" if pxe else dest.with_name(f"{dest.name}.json")


def checksum(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
