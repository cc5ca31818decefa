# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""An inventory as it may be handed over: this collection's variables, each secret replaced by a variable's name."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing.vault import is_encrypted_file

from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import InputError
from ._arguments import is_content
from ._variables import ROOT, known_names

_CONNECTION = ("ansible_connection", "ansible_host", "ansible_port", "ansible_user")
_NOT_HANDED_OVER = (
    "bundle_",
    "report_logo",
    "report_title",
    "report_customer",
    "openshift_info",
    "openshift_approved_plan",
)
_EVERYTHING = ("hostvars", "vars")
# By their names: what is always a secret, and what is one unless it is a file's path.
_SECRET = re.compile(
    r"(password|passphrase|(?<!pull_)(?<!_private_)secret|token|api_key|_content|x509_certificate|image_url)$"
)
_SECRET_FILE = re.compile(r"(kubeconfig|pull_secret|_key|_key_path|creds|credentials|registry_config)$")
_LOOKS_SECRET = re.compile(r"://[^/\s]*@|PRIVATE KEY")


class Handover:
    def __init__(self, hostvars: Any, groups: Mapping[str, list[str]], template: Callable[[Any, Json], Any]) -> None:
        self._template = template
        # What each variable that the customer has to set stands for.
        self.secrets: dict[str, str] = {}
        # The user's own variables whose names begin as ours do. Nothing says which of them are secret.
        self.left_out: set[str] = set()
        prefixes = ("openshift_", *(f"{role.name}_" for role in (ROOT / "roles").iterdir()))
        hosts = {}
        for host in groups["all"]:
            raw = hostvars.raw_get(host)
            names = [name for name in raw if name in known_names() or name in _CONNECTION]
            alike = [name for name in raw if name.startswith(prefixes) and not name.startswith(_NOT_HANDED_OVER)]
            self.left_out.update(name for name in alike if name not in names)
            hosts[str(host)] = {
                str(name): self._cleared(raw[name], [host, name], raw)
                for name in sorted(names)
                if not name.startswith(_NOT_HANDED_OVER)
            }
        members = {str(name): {"hosts": dict.fromkeys(map(str, each))} for name, each in groups.items() if each}
        self.inventory = members | {"all": {"hosts": hosts}}
        self.inventory.pop("ungrouped", None)

    def _cleared(self, value: Any, path: list[str], variables: Json, *, resolved: bool = False) -> Any:
        """A secret is never evaluated, so that it need not even be defined."""
        name = path[-1]
        vaulted = _is_vaulted(value) or (not resolved and _uses_vault(value, variables, set()))
        if value is not None and (vaulted or (_SECRET.search(name) and not isinstance(value, bool))):
            return self._withheld(path)
        if isinstance(value, str) and not resolved:
            try:
                value = self._template(value, variables)
            except AnsibleError:
                if _SECRET_FILE.search(name):
                    return self._withheld(path)
                raise InputError(
                    f"{'.'.join(path[1:])} of {path[0]} cannot be evaluated", "Define what it uses."
                ) from None
            resolved = True
        if (_SECRET_FILE.search(name) and is_content(value)) or (
            isinstance(value, str) and _LOOKS_SECRET.search(value)
        ):
            return self._withheld(path)
        if isinstance(value, Mapping):
            return {
                str(key): self._cleared(each, [*path, str(key)], variables, resolved=resolved)
                for key, each in value.items()
            }
        if isinstance(value, list):
            return [
                self._cleared(each, [*path, str(index)], variables, resolved=resolved)
                for index, each in enumerate(value)
            ]
        return value

    def _withheld(self, path: list[str]) -> Json:
        name = re.sub(r"\W", "_", "_".join(["secret", *path]), flags=re.ASCII).lower()
        self.secrets[name] = f"{'.'.join(path[1:])} of {path[0]}"
        return {"__secret__": name}


def _is_vaulted(value: Any) -> bool:
    """On its own, or as a text in a file that is encrypted as a whole."""
    if re.search("Vault|Encrypted", type(value).__name__):
        return True
    return isinstance(value, str) and _is_encrypted(_source_file(value))


def _uses_vault(value: Any, variables: Json, seen: set[str]) -> bool:
    """Whether a template names a variable that is vaulted or, by the usual convention, begins with vault_."""
    if not isinstance(value, str):
        return False
    expressions = " ".join(re.findall(r"\{[{%].*?[%}]\}", value, re.DOTALL))
    for name in set(re.findall(r"\w+", expressions)) - seen:
        seen.add(name)
        if name.startswith("vault_"):
            return True
        leaves = _leaves(variables[name]) if name in variables and name not in _EVERYTHING else []
        if any(_is_vaulted(leaf) or _uses_vault(leaf, variables, seen) for leaf in leaves):
            return True
    return False


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        value = list(value.values())
    return [leaf for each in value for leaf in _leaves(each)] if isinstance(value, list) else [value]


def _source_file(value: str) -> str | None:
    """ansible-core notes where it read each text: up to 2.18 in `ansible_pos`, and since then in a tag."""
    for tag in getattr(value, "_ansible_tags_mapping", {}).values():
        if type(tag).__name__ == "Origin":
            return tag.path  # type: ignore[no-any-return]
    return getattr(value, "ansible_pos", [None])[0]  # type: ignore[no-any-return]


@cache
def _is_encrypted(path: str | None) -> bool:
    with suppress(OSError), open(path or "", "rb") as file:
        return bool(is_encrypted_file(file))
    return False
