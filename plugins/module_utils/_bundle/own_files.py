# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The files of a user's own playbooks, roles and collections."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from .._core.checks import Check, Rule
from .._core.errors import InputError
from .._core.text import count, listing

NO_SECRET_FILE = Rule("bundle_files", "No file of your own in a bundle has vaulted text, a private key or a password.")
MAX_BYTES = 200 * 1024 * 1024
_SECRET = re.compile(
    rb"\$ANSIBLE_VAULT;|-----BEGIN [A-Z ]*PRIVATE KEY-----\s+[A-Za-z0-9+/]{40}|client-key-data: *\w{40}"
)
# A literal value, and not a template, under a name that says what it is.
_PASSWORD = re.compile(
    rb"""^\s*\w*(?:password|passwd|_pass|secret|token|api_key): *["']?(?!\{\{|!|~|null|true|false)[^\s"'#>|]""",
    re.MULTILINE | re.IGNORECASE,
)
_UNNEEDED = ("__pycache__", "tests", "molecule")


def files_in(source: Path) -> tuple[list[Path], list[Path]]:
    """Those to carry, and those to leave out: what is hidden, links, and tests."""
    if source.is_file():
        return [source], []
    carried: list[Path] = []
    left: list[Path] = []
    for path in sorted(source.iterdir()):
        if path.name.startswith(".") or path.name in _UNNEEDED or (path.is_symlink() and not _stays_near(path)):
            left.append(path)
        elif path.is_dir() and not path.is_symlink():
            inner = files_in(path)
            carried, left = carried + inner[0], left + inner[1]
        elif path.is_file():
            carried.append(path)
        else:
            left.append(path)
    return carried, left


def _stays_near(link: Path) -> bool:
    """Collections link their action plugins to a neighbour."""
    return link.resolve().parent == link.parent.resolve() and not link.resolve().name.startswith(".")


@dataclass
class OwnFiles:
    files: dict[str, bytes] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, sources: dict[str, str]) -> OwnFiles:
        own, size = cls(), 0
        for place, source in sources.items():
            carried, left = files_in(Path(source))
            size += sum(path.stat().st_size for path in carried)
            if size > MAX_BYTES:
                raise InputError(f"With {source}, your own files are larger than 200 MiB", "Check that it is a role.")
            own.files |= {str(place / path.relative_to(source)): path.read_bytes() for path in carried}
            own.left_out += [str(place / path.relative_to(source)) for path in left if path.name != "__pycache__"]
        return own

    @property
    def playbooks(self) -> list[str]:
        return [Path(name).stem for name in self.files if name.startswith("playbooks/")]

    def checks(self) -> list[Check]:
        found = [
            name
            for name, data in self.files.items()
            if _SECRET.search(data) or (_sets_variables(name) and _PASSWORD.search(data))
        ]
        if found:
            return [
                NO_SECRET_FILE.failed(
                    f"These files seem to hold a secret: {listing(found, 10)}.",
                    f"Move each secret to the inventory. If there is none, put {NO_SECRET_FILE.id} in skip_checks.",
                    objects=found[:50],
                )
            ]
        return (
            [NO_SECRET_FILE.passed(f"No secret was found in your {count(len(self.files), 'file')}.")]
            if self.files
            else []
        )


def _sets_variables(name: str) -> bool:
    return name.endswith((".yml", ".yaml")) and bool({"playbooks", "roles"} & set(Path(name).parts))
