# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Finding the roles that a user names in `openshift_extra_checks` and `openshift_extra_steps`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from ansible import constants

from ..module_utils._core.errors import InputError
from ..module_utils._core.text import listing

VARIABLES = ("openshift_extra_checks", "openshift_extra_steps")


def role_names(value: Any) -> list[str]:
    """From a list, or from a text with commas. A path may have spaces."""
    entries = value if isinstance(value, list) else re.split(r"[,\n]", str(value or ""))
    return list(dict.fromkeys(filter(None, (str(each).strip() for each in entries))))


def collection_of(role: str) -> str | None:
    match = re.fullmatch(r"(\w+\.\w+)\.\w+", role)
    return match[1] if match else None


def role_folder(role: str, variables: Any) -> Path:
    """Our playbooks lie in the collection, so Ansible itself would not look beside the user's inventory or project."""
    homes = [Path(variables.get("playbook_dir", ".")), Path.cwd(), Path(variables.get("inventory_dir") or ".")]
    places = [*(home / "roles" for home in homes), *map(Path, constants.DEFAULT_ROLES_PATH), Path.cwd()]
    for place in places:
        if (place / Path(role).expanduser() / "tasks").is_dir():
            return (place / Path(role).expanduser()).resolve()
    raise InputError(
        f"There is no role {role}",
        f"Put it in one of {listing(dict.fromkeys(map(str, places)), 10)}, or give its path.",
    )
