# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The limits on what a user puts into the record of a run."""

from __future__ import annotations

import json

from .._core.dicts import Json
from .._core.errors import InputError

MAX_TEXT, MAX_BYTES = 2000, 64 * 1024


def sentence(value: str | None, option: str, *, required: bool = True) -> str:
    text = " ".join((value or "").split())
    if len(text) > MAX_TEXT or (required and not text):
        raise InputError(f"{option} is empty, or has over {MAX_TEXT} characters", "Give a word or a few sentences.")
    return text


def plain_mapping(value: Json | None, option: str) -> Json | None:
    """As it will be after it has been stored, so that a date compares equal with that of an approved plan."""
    try:
        text = json.dumps(value, default=str, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        raise InputError(
            f"{option} cannot be written as JSON", "Give texts, numbers, lists and dictionaries."
        ) from None
    if len(text) > MAX_BYTES:
        raise InputError(f"{option} is larger than 64 KiB", "Give only the values that a reader needs.")
    plain: Json | None = json.loads(text)
    return plain
