# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The file in which Ansible looks for a host's variables."""

from __future__ import annotations

import difflib
import re
from pathlib import Path
from typing import Any

from .._core.dicts import Json
from .._core.errors import InputError, needs
from .._core.input_files import bounded

MAX_BYTES = 1024 * 1024
_TEMPLATE = re.compile(r"\{[{%#]|^#jinja2")


def path_of(folder: Path, host: str) -> Path:
    """Ansible reads only the first of a host's files or folders that it finds, so a new one must not hide another."""
    if not host or "/" in host or host.startswith("."):
        raise InputError(f"The host name '{host}' cannot be a file's name", "Rename the host.")
    host_vars = folder if folder.name == "host_vars" else folder / "host_vars"
    if (host_vars / host).is_dir():
        return host_vars / host / "adopted.yml"
    candidates = [host_vars / f"{host}{ending}" for ending in ("", ".yml", ".yaml", ".json")]
    return next((path for path in candidates if path.exists()), candidates[1])


def render(variables: Json, comments: list[str]) -> str:
    return "".join(["---\n", *(f"# {line}\n" for line in comments), _dumped(variables)])


def _dumped(variables: Json) -> str:
    """A cluster's text that Ansible would take for a template is marked `!unsafe`."""
    with needs("PyYAML"):
        import yaml

    class Dumper(yaml.SafeDumper):
        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, False)

        def ignore_aliases(self, data: Any) -> bool:
            return True

    def text(dumper: Dumper, value: str) -> Any:
        return dumper.represent_scalar("!unsafe", value) if _TEMPLATE.search(value) else dumper.represent_str(value)

    Dumper.add_representer(str, text)
    return (
        str(yaml.dump(variables, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=1000)) if variables else ""
    )


def difference(path: Path, variables: Json, names: tuple[str, ...]) -> list[str]:
    """Only the variables of those `names` are compared, and so shown. The file's others may be secrets."""
    theirs = _read(path)
    if theirs is None:
        return [f"{path} is encrypted, or is not YAML, so it cannot be compared."]
    sides = [{name: side[name] for name in names if name in side} for side in (theirs, variables)]
    if _numbers_as_text(sides[0]) == _numbers_as_text(sides[1]):
        return []
    old, new = (_dumped(side).splitlines() for side in sides)
    return list(difflib.unified_diff(old, new, str(path), "the cluster", lineterm="", n=2))


def _numbers_as_text(value: Any) -> Any:
    """The modules read 2 and "2" alike."""
    if isinstance(value, dict):
        return {key: _numbers_as_text(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_numbers_as_text(each) for each in value]
    return str(value) if type(value) is int else value


def _read(path: Path) -> Json | None:
    with needs("PyYAML"):
        import yaml

    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor("!unsafe", lambda _, node: node.value if isinstance(node.value, str) else "(unsafe)")
    Loader.add_constructor("!vault", lambda *_: "(vault)")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path} is larger than 1 MiB", "Check that it holds a host's variables.")
        bounded(data, lambda text: yaml.compose(text, Loader), str(path))
        document = yaml.load(data, Loader) or {}
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror})", "Check its permissions.") from None
    except (yaml.YAMLError, ValueError):
        return None
    return document if isinstance(document, dict) else None
