# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Pull secrets, and whether two saved credentials are the same."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from .dicts import dig
from .errors import InputError
from .input_files import given_document, parse


def read_pull_secret(params: Mapping[str, Any], option: str = "pull_secret") -> bytes | None:
    if (document := given_document(params, option)) is None:
        return None
    registries = document.get("auths")
    if not (isinstance(registries, dict) and any(dig(each, "auth") for each in registries.values())):
        remedy = "Download it again from Red Hat's Hybrid Cloud Console."
        raise InputError(f"{option} names no registry with an 'auth' under 'auths'", remedy)
    return json.dumps(document, default=str).encode()


def same_content(one: bytes | None, other: bytes | None) -> bool:
    """However each was saved."""
    if one is None or other is None:
        return one == other
    try:
        return one.split() == other.split() or parse(one, "") == parse(other, "")
    except InputError:
        return False
