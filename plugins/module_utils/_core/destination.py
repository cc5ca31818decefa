# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The preconditions of writing a file that the user names."""

from __future__ import annotations

import os
from pathlib import Path

from .checks import Check, Rule

DEST_OWNED = Rule(
    "dest_owned",
    "Where a file is to be written there is none, or one that this module wrote earlier.",
    about_caller=True,
)
DEST_WRITABLE = Rule("dest_writable", "The folder of a file that is to be written can take it.", about_caller=True)


def nearest_folder(path: Path) -> Path:
    """The first of the path's parents that exists, below which the others would be made."""
    return next(parent for parent in path.parents if parent.exists())


def writable(path: Path, option: str = "dest") -> Check:
    folder = nearest_folder(path)
    if folder.is_dir() and os.access(folder, os.W_OK):
        return DEST_WRITABLE.passed(f"{folder} can be written.")
    return DEST_WRITABLE.failed(f"{folder} is not a folder that can be written.", f"Give another {option}.")


def owned(path: Path, what: str, *, foreign: bool, option: str = "dest") -> Check:
    if foreign:
        remedy = f"Give another {option} or, to overwrite it, put {DEST_OWNED.id} in skip_checks."
        return DEST_OWNED.failed(f"{path} holds something other than {what}.", remedy)
    return DEST_OWNED.passed(f"{path} holds nothing of anyone else's.")
