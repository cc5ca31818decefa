# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The variables that this collection reads, and those of a host that are nearly one of them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from ..module_utils._core.checks import Check, Rule
from ..module_utils._core.errors import InputError
from ..module_utils._core.input_values import words
from ..module_utils._core.text import listing
from ._arguments import HOST_OPTIONS

ROOT = Path(__file__).resolve().parents[2]
VARIABLE_NAMES = Rule("variable_names", "No variable's name is nearly, but not quite, one that this collection reads.")

# Those that belong to no one role.
_SHARED = (
    *("approved_plan", "require_plan", "plan_valid_hours", "deadline", "change_ticket"),
    *("cluster_id", "lab", "fail_on", "separate_python", "own_variables", "limit"),
)
# If one of these is misspelt, a run does what it was set to prevent.
_GUARDS = {
    *("openshift_approved_plan", "openshift_require_plan", "openshift_plan_valid_hours", "openshift_deadline"),
    *("openshift_cluster_id", "openshift_kubeconfig", "openshift_context"),
    *("openshift_extra_checks", "openshift_limit"),
    *("production_canary", "production_stage", "production_batch_size", "production_max_failures"),
    "production_fail_on",
}
_REMEDY = "Correct the name. If it is a variable of your own, list it in openshift_own_variables."
_LONG_NAME = 20


@cache
def known_names() -> frozenset[str]:
    names = {f"openshift_{name}" for name in (*HOST_OPTIONS, *_SHARED)}
    for path in ROOT.glob("roles/*/meta/argument_specs.yml"):
        specs = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))["argument_specs"]
        names.update(name for spec in specs.values() for name in spec.get("options") or {})
    return frozenset(names)


def misspelt(names: Collection[str], own: Any) -> dict[str, str]:
    """For each name that looks misspelt, the one that was probably meant. `own` is openshift_own_variables."""
    exempt = set(words(own if isinstance(own, list) else [own]))
    found = {name: meant for name in names if name not in exempt and (meant := _nearest(name))}
    # A plural beside the right name is the user's own table of its values.
    return {name: meant for name, meant in found.items() if not (name == f"{meant}s" and meant in names)}


def name_checks(found: dict[str, str]) -> Iterator[Check]:
    if found:
        judge = VARIABLE_NAMES.failed if _GUARDS & set(found.values()) else VARIABLE_NAMES.warned
        yield judge(_sentence(found), _REMEDY)


def refuse_misspelt_guards(names: Collection[str], variable: Callable[[str], Any]) -> None:
    found = misspelt(names, variable("openshift_own_variables"))
    if guards := {name: meant for name, meant in found.items() if meant in _GUARDS}:
        raise InputError(f"[{VARIABLE_NAMES.id}] {_sentence(guards)}", _REMEDY)


def _sentence(found: dict[str, str]) -> str:
    return f"Nothing reads {listing((f'{name} (was {meant} meant?)' for name, meant in sorted(found.items())), 10)}."


@cache
def _nearest(name: str) -> str | None:
    if name.startswith(("ansible_", "survey_", "_")) or name in known_names():
        return None
    return next((known for known in sorted(known_names()) if _is_near(name, known)), None)


def _is_near(name: str, known: str) -> bool:
    """Letter case and underscores aside, one letter is wrong, missing, added or moved. In a long name, two may be."""
    one, other = name.lower().replace("_", ""), known.replace("_", "")
    if one == other:
        return True
    allowed = 2 if len(other) >= _LONG_NAME else 1
    endings = {name.rpartition("_")[2], known.rpartition("_")[2]}
    # Such as `id` and `ip`.
    differ_in_a_short_word = len(endings) == 2 and all(len(ending) <= 3 for ending in endings)
    if abs(len(one) - len(other)) > allowed or differ_in_a_short_word:
        return False
    # This only saves the slower comparison.
    if len(set(one) ^ set(other)) > 2 * allowed:
        return False
    shared = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
    return max(len(one), len(other)) - shared <= allowed
