# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether stored JSON has the shape that its reader relies on. The control node may have no library but Ansible."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

_MISSING = object()


@dataclass(frozen=True)
class Each:
    """A mapping whose keys are free, and whose values all have one shape."""

    shape: Any


@dataclass(frozen=True)
class Maybe:
    """A value that may be null or missing."""

    shape: Any


@dataclass(frozen=True)
class Nullable:
    """A value that may be null, but not missing."""

    shape: Any


def misfit(value: Any, shape: Any, path: str = "") -> str | None:
    """The path of the first value that does not fit.

    A shape is a type, a tuple of the allowed texts, a list of one shape, a dict of shapes, or one of the above.
    """
    if isinstance(shape, Maybe | Nullable):
        is_absent = value is None or (value is _MISSING and isinstance(shape, Maybe))
        return None if is_absent else misfit(value, shape.shape, path)
    if isinstance(shape, list) and isinstance(value, list):
        parts = [(f"{path}[{index}]", item, shape[0]) for index, item in enumerate(value)]
    elif isinstance(shape, dict) and isinstance(value, dict):
        parts = [(f"{path}.{key}", value.get(key, _MISSING), inner) for key, inner in shape.items()]
    elif isinstance(shape, Each) and isinstance(value, dict):
        parts = [(f"{path}.{key}", item, shape.shape) for key, item in value.items()]
    elif (isinstance(shape, tuple) and value in shape) or (isinstance(shape, type) and isinstance(value, shape)):
        return None
    else:
        return path.removeprefix(".") or "the whole"
    return next(filter(None, (misfit(item, inner, where) for where, item, inner in parts)), None)
