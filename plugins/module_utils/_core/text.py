# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Values as words, for the sentences that modules and reports write."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")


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
