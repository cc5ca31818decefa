# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The user's own playbooks, roles and collections that a bundle is to carry, as folders on the control node."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import yaml

from ..module_utils._bundle.own_files import files_in
from ..module_utils._core.dicts import Json, dig
from ..module_utils._core.errors import InputError
from ._own_roles import collection_of, role_folder


@dataclass
class OwnContent:
    # The source of each, by its place in the bundle.
    sources: dict[str, str] = field(default_factory=dict)

    def add_playbook(self, given: str) -> None:
        path = Path(given).expanduser().resolve()
        if not path.is_file():
            raise InputError(f"There is no playbook {path}", "Correct own_playbooks.")
        self._add(f"playbooks/{path.stem}.yml", path)

    def add_role(self, role: str, variables: Json) -> None:
        if collection := collection_of(role):
            self.add_collection(collection)
            return
        folder = role_folder(role, variables)
        self._add(f"roles/{folder.name}", folder)

    def add_collection(self, name: str) -> None:
        if name == "runbook.openshift":
            return
        try:
            folder = Path(next(iter(import_module(f"ansible_collections.{name}").__path__)))
        except (ImportError, StopIteration, ValueError):
            raise InputError(f"The collection {name} is not installed", "Install it with ansible-galaxy.") from None
        self._add(f"collections/ansible_collections/{name.replace('.', '/')}", folder)

    def words(self) -> set[str]:
        """All that could be a variable's name."""
        texts = (
            path.read_text("utf-8", "replace") for path in self._files() if path.suffix in (".yml", ".yaml", ".j2")
        )
        return {word for text in texts for word in re.findall(r"\w+", text)}

    def documented_variables(self) -> list[str]:
        """Those that a role's argument spec has, and does not mark with no_log."""
        names = []
        for path in (each for each in self._files() if each.parts[-2:] == ("meta", "argument_specs.yml")):
            try:
                entries = dig(yaml.safe_load(path.read_bytes()), "argument_specs") or {}
            except yaml.YAMLError:
                raise InputError(f"{path} is not YAML", "Correct it.") from None
            options = [item for entry in entries.values() for item in (dig(entry, "options") or {}).items()]
            names += [name for name, option in options if "no_log" not in str(option) or dig(option, "no_log") is False]
        return names

    def _files(self) -> Iterable[Path]:
        return (path for source in self.sources.values() for path in files_in(Path(source))[0])

    def _add(self, place: str, source: Path) -> None:
        if self.sources.setdefault(place, str(source)) != str(source):
            raise InputError(f"{source} and {self.sources[place]} would both be {place} in the bundle", "Rename one.")
