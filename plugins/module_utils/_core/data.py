# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Helpers for JSON documents and for the sentences written about them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]

_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")


def dig(document: Any, *path: str) -> Any:
    """The value at `path`, or None when any step is missing or null."""
    for key in path:
        if not isinstance(document, Mapping):
            return None
        document = document.get(key)
    return document


def put(document: Json, path: Sequence[str], value: Any) -> None:
    """Set the value at `path`, making each step that is missing or null."""
    for key in path[:-1]:
        if document.get(key) is None:
            document[key] = {}
        document = document[key]
    document[path[-1]] = value


def present(document: Mapping[str, Any]) -> Json:
    """The entries that are not None."""
    return {key: value for key, value in document.items() if value is not None}


def merge_patch(old: Json, new: Json) -> Json:
    """The JSON merge patch that turns one document into the other."""
    patch: Json = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if key not in old or old[key] != value:
            nested = isinstance(value, dict) and isinstance(old.get(key), dict)
            patch[key] = merge_patch(old[key], value) if nested else value
    return patch


def condition(resource: Json, kind: str) -> Json:
    """A Kubernetes status condition, or an empty one."""
    return next((entry for entry in dig(resource, "status", "conditions") or [] if entry["type"] == kind), {})


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listing(names: Iterable[str], most: int = 5) -> str:
    """Names for a sentence, cut short when there are many."""
    every = list(names)
    rest = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest or "none"


def show(value: Any) -> str:
    """A value as a person would write it on one line."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping):
        return ", ".join(f"{key}={'' if item == '' else show(item)}" for key, item in value.items()) or "none"
    if isinstance(value, list | tuple):
        return ("; " if any(isinstance(item, Mapping) for item in value) else ", ").join(map(show, value)) or "none"
    return "none" if value is None else str(value)


def one_line(text: str) -> str:
    """Text from a service, without the line breaks and control characters that a terminal would act on."""
    return "".join(character if character.isprintable() else " " for character in text)


def markdown_text(value: Any) -> str:
    return _MARKDOWN_SYNTAX.sub(lambda match: f"\\{match[0]}", one_line(str(value)))
