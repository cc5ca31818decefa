# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Labels, taints and tolerations as users type them, tidied and held to Kubernetes' rules."""

from __future__ import annotations

import re
from typing import Any

from .._core.dicts import Json, present
from .._core.errors import InputError
from .._core.input_values import one_of, text
from .taints import EFFECTS

MAX_TAINTS = 50

TAINTS_OPTION: Json = {
    "type": "list",
    "elements": "dict",
    "options": {
        "key": {"type": "str", "required": True, "no_log": False},
        "value": {"type": "raw"},
        "effect": {"type": "str", "required": True},
    },
}
TOLERATIONS_OPTION: Json = {
    "type": "list",
    "elements": "dict",
    "options": {
        "key": {"type": "str", "no_log": False},
        "operator": {"type": "str"},
        "value": {"type": "raw"},
        "effect": {"type": "str"},
        "tolerationSeconds": {"type": "int", "aliases": ["toleration_seconds"]},
    },
}

_WORD = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_DNS_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_KEY = re.compile(rf"((?=[^/]{{1,253}}/){_DNS_LABEL}(\.{_DNS_LABEL})*/)?{_WORD}")
_VALUE = re.compile(rf"({_WORD})?")


def read_labels(labels: Json) -> dict[str, str]:
    return dict(sorted(_pair("label", key, value) for key, value in labels.items()))


def read_taints(given: list[Json]) -> list[Json]:
    _limit(given, "taints")
    taints: dict[tuple[str, str], Json] = {}
    for taint in given:
        key, value = _pair("taint", taint["key"], taint.get("value"))
        effect = one_of("a taint's effect", *EFFECTS)(taint["effect"])
        if taints.setdefault((key, effect), {"key": key, "value": value, "effect": effect})["value"] != value:
            raise InputError(f"the taint {key}:{effect} has two values", "A node can have only one. Remove the other.")
    return list(taints.values())


def read_tolerations(given: list[Json]) -> list[Json]:
    """An operator's resource accepts a toleration that no pod may have, and its operator then fails."""
    _limit(given, "tolerations")
    return list(map(_toleration, given))


def _toleration(given: Json) -> Json:
    key, value = text(given.get("key"), "a toleration's key"), text(given.get("value"), "a toleration's value")
    operator = one_of("a toleration's operator", "Equal", "Exists")(given.get("operator") or "Equal")
    effect = one_of("a toleration's effect", *EFFECTS)(given["effect"]) if given.get("effect") else None
    seconds = given.get("tolerationSeconds")
    if key:
        _pair("toleration", key, value)
    if operator == "Exists" and value:
        raise InputError(f"the toleration of {key} has both operator Exists and a value", "Remove one of them.")
    if operator == "Equal" and not key:
        raise InputError("a toleration has no key", "Give a key or, to tolerate every taint, operator Exists.")
    if seconds is not None and effect != "NoExecute":
        raise InputError(f"the toleration of {key} has tolerationSeconds", "That needs the effect NoExecute.")
    fields = {"key": key or None, "operator": operator, "value": value or None, "effect": effect}
    return present({**fields, "tolerationSeconds": seconds})


def _limit(given: list[Json], what: str) -> None:
    if len(given) > MAX_TAINTS:
        raise InputError(f"there are {len(given)} {what}", f"The limit is {MAX_TAINTS}.")


def _pair(kind: str, key: Any, value: Any) -> tuple[str, str]:
    name = text(key, f"a {kind} key")
    content = text(value, f"the value of {kind} {name}")
    if not _KEY.fullmatch(name) or not _VALUE.fullmatch(content):
        raise InputError(
            f"the {kind} '{name}={content}' is not valid in Kubernetes",
            "Use up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end. "
            "A key may have a prefix, as in example.com/team.",
        )
    return name, content
