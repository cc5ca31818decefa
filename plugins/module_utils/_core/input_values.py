# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Values as people type them."""

from __future__ import annotations

import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any

from .errors import InputError

DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")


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


def domain(value: str, what: str) -> str:
    """A DNS name in lower case, without its final dot."""
    name = value.strip().lower().removesuffix(".")
    if len(name) > 253 or not all(map(DNS_LABEL.fullmatch, name.split("."))):
        raise InputError(f"{what} cannot be '{value}'", "Give a DNS name, as in example.com.")
    return name


def guid(value: Any, what: str) -> str:
    try:
        return str(uuid.UUID(str(value).strip()))
    except ValueError:
        raise InputError(f"{what} cannot be '{value}'", "Give a GUID.") from None


def day(value: Any, what: str) -> date:
    """Only with the year first, since 03/04/2027 is another day in another country."""
    try:
        return datetime.fromisoformat(re.sub(r"^(\d{4})[./](\d\d)[./]", r"\1-\2-", str(value).strip())).date()
    except ValueError:
        raise InputError(f"{what} cannot be '{value}'", "Give a date with the year first, as in 2027-03-31.") from None


def network(value: str, what: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(value.replace(" ", "") if "/" in value else "")
    except ValueError:
        remedy = "Give a range by its first address and its length, as in 10.1.64.0/24."
        raise InputError(f"{what} cannot be '{value}'", remedy) from None


def words(values: Iterable[Any] | None) -> list[str]:
    """The distinct entries of a list, or of a survey's answer with commas, semicolons, spaces or lines in it."""
    return list(
        dict.fromkeys(word for value in values or [] for word in re.findall(r"[^\s,;]+", text(value, "An entry")))
    )


def one_of(what: str, *choices: str) -> Callable[[str], str]:
    def pick(value: str) -> str:
        for choice in choices:
            if choice.lower() == value.strip().lower():
                return choice
        raise InputError(f"{what} cannot be '{value}'", f"Use one of {', '.join(choices)}.")

    return pick
