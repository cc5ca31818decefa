# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""An inventory as it may be handed over: each value that may be a secret is replaced by a variable's name."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing.vault import is_encrypted_file

from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import InputError
from ._arguments import is_content
from ._variables import known_names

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
# Users name their own variables in more ways than we do.
_OWN_SECRET = re.compile(r"pass|pwd|secret|token|key|cred|auth|private|(^|_)(pin|pw)($|_)", re.IGNORECASE)
# What these bring could be anything.
_OPAQUE = ("lookup", "query", "q", *_EVERYTHING)
# Ansible's own.
_MAGIC = re.compile(
    r"inventory_(hostname|dir|file).*|groups|group_names|omit|playbook_dir|role_.*|play_hosts|environment|vars|hostvars"
    r"|__.*|ansible_(check_mode|diff_mode|forks|facts|version|verbosity|config_file|"
    r"inventory_sources|playbook_python|limit|.*_tags|play_.*|.*role_.*)"
)
_LOOKS_SECRET = re.compile(r"://[^/\s]*@|PRIVATE KEY")


class Handover:
    def __init__(
        self,
        hostvars: Any,
        groups: Mapping[str, list[str]],
        template: Callable[[Any, Json], Any],
        plain: Collection[str] = (),
        used: Collection[str] = (),
    ) -> None:
        """`plain` has patterns for the user's own variables that are no secrets, and `used` those that are read."""
        self._template, self._plain = template, plain
        # What each variable that the customer has to set stands for.
        self.secrets: dict[str, str] = {}
        # The user's own variables that nothing in the bundle reads.
        self.left_out: set[str] = set()
        hosts: Json = {}
        for host in groups["all"]:
            raw, own = hostvars.raw_get(host), hosts.setdefault(str(host), {})
            for name in sorted(map(str, raw)):
                if name.startswith(_NOT_HANDED_OVER) or _MAGIC.fullmatch(name):
                    continue
                if name in known_names() or name in _CONNECTION or self._is_plain(name):
                    own[name] = self._cleared(raw[name], [host, name], raw)
                elif name in used:
                    own[name] = self._withheld([host, name])
                else:
                    self.left_out.add(name)
        members = {str(name): {"hosts": dict.fromkeys(map(str, each))} for name, each in groups.items() if each}
        self.inventory = members | {"all": {"hosts": hosts}}
        self.inventory.pop("ungrouped", None)

    def _is_plain(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self._plain)

    def _cleared(self, value: Any, path: list[str], variables: Json, *, resolved: bool = False) -> Any:
        """A secret is never evaluated, so that it need not even be defined."""
        name = path[-1]
        vaulted = _is_vaulted(value) or (not resolved and _uses_vault(value, variables, set()))
        is_own = path[1] not in known_names() and path[1] not in _CONNECTION
        is_named_so = _SECRET.search(name) or (is_own and _OWN_SECRET.search(name))
        if value is not None and (vaulted or (is_named_so and not isinstance(value, bool))):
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
    """Whether a template names a variable that is vaulted or has a secret's name, or reads from elsewhere."""
    if not isinstance(value, str):
        return False
    expressions = " ".join(re.findall(r"\{[{%].*?[%}]\}", value, re.DOTALL))
    for name in set(re.findall(r"\w+", expressions)) - seen:
        seen.add(name)
        is_own_secret = name in variables and name not in known_names() and _OWN_SECRET.search(name)
        if name.startswith("vault_") or name in _OPAQUE or is_own_secret or _SECRET.search(name):
            return True
        leaves = _leaves(variables[name]) if name in variables else []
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
