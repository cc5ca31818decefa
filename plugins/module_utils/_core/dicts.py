# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Reading and editing JSON documents, as dicts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

Json = dict[str, Any]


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
