# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Values as people type them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .errors import InputError


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Say in each message about a value where that value stood."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error.cause}", error.remedy) from None


def text(value: Any, what: str) -> str:
    """A scalar as it was typed, before YAML took it for a number or a boolean."""
    if isinstance(value, bool):
        return str(value).lower()
    if value is None or isinstance(value, str | int):
        return "" if value is None else str(value).strip()
    raise InputError(f"{what} was read as {value!r}, which is not text", "Put it in quotes.")


def one_of(what: str, *choices: str) -> Callable[[str], str]:
    def pick(value: str) -> str:
        for choice in choices:
            if choice.lower() == value.strip().lower():
                return choice
        raise InputError(f"{what} cannot be '{value}'", f"Use one of {', '.join(choices)}.")

    return pick
