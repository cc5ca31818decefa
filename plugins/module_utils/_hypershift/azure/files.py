# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The identities file and the infra file, as the `hypershift` program reads and writes them."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._core.checks import Check
from ..._core.destination import owned, writable
from ..._core.dicts import Json, dig
from ..._core.errors import InputError, needs
from ..._core.files import write_atomically
from ..._core.input_files import given_document
from ..._core.input_values import guid
from ..._core.plan import LATER, Change
from ..._core.run import Run
from ..._core.text import listing
from .naming import COMPONENTS, KMS_KEY
from .options import OutputOptions


def given_mapping(params: Mapping[str, Any], option: str, file_option: str) -> Json | None:
    """What an earlier task returned, or else the file that it or the program wrote."""
    if params[option] and (params[file_option] or "").strip():
        raise InputError(f"{option} and {file_option} exclude each other", "Give one of them.")
    found: Json | None = params[option] or given_document(params, file_option)
    return found


def read_identities(document: Json | None) -> dict[str, str]:
    """Each component's client ID."""
    if not document:
        return {}
    found = {key: dig(document, key, "clientID") for key in COMPONENTS}
    if missing := [key for key, client in found.items() if not client]:
        raise InputError(
            f"The workload identities lack {listing(missing, 8)}", "Run hosted_cluster_iam, which adds them."
        )
    return {
        key: client if client == LATER else guid(client, f"The client ID of {key}") for key, client in found.items()
    }


def identities_document(client_ids: dict[str, str]) -> Json:
    return {key: client if key == KMS_KEY else {"clientID": client} for key, client in client_ids.items()}


def as_json(document: Json) -> str:
    return json.dumps(document, indent=2)


def as_yaml(document: Json) -> str:
    with needs("PyYAML"):
        import yaml

    return yaml.safe_dump(document, width=1000)


@dataclass(frozen=True)
class Output:
    """`fits` tells an earlier output, which may be replaced, from a file that is someone else's."""

    run: Run
    dump: Callable[[Json], str]
    fits: Callable[[Json], bool]

    @property
    def _path(self) -> Path | None:
        given = (self.run.options(OutputOptions)["output_file"] or "").strip()
        return Path(given).resolve() if given else None

    def plan(self, document: Json) -> tuple[list[Check], list[Change]]:
        if not (path := self._path) or (stored := self._stored(path)) == document:
            return [], []
        foreign = stored is not None and not self.fits(stored)
        checks = [
            owned(path, "an earlier output of this kind", foreign=foreign, option="output_file"),
            writable(path, "output_file"),
        ]
        before = None if stored is None else {"content": "outdated"}
        return checks, [Change("update" if before else "create", "file", str(path), before, {"content": "current"})]

    def write(self, document: Json) -> None:
        for change in self.plan(document)[1]:
            path = Path(change.name)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, self.dump(document), 0o600)
            except OSError as error:
                raise InputError(f"{path} cannot be written ({error.strerror})", "Give another output_file.") from None
            self.run.record_change(change)

    def _stored(self, path: Path) -> Json | None:
        if not path.exists() or (path.is_file() and not path.stat().st_size):
            return None
        try:
            return given_document({"output_file": str(path)}, "output_file")
        except InputError:
            return {}
