# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Who else manages an object, and so would undo an edit."""

from __future__ import annotations

from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._kube_objects.nodes import labels_of
from .._kube_objects.owners import FIELD_MANAGERS, marked_by
from .targets import CONFIG_KEY, Target

OTHER_OWNER = Rule("other_owner", "Neither Hive, Argo CD, Flux, Helm nor ACM manages the object that is to be edited.")

_HINT = "app.kubernetes.io/instance"


def owner_of(target: Target, live: Json | None) -> tuple[str, str] | None:
    """The owner, and the sign of it."""
    if found := marked_by(live or {}):
        return found
    # ROSA HCP's own ACM policies manage other fields of the default IngressController, so the field counts.
    paths = [path for slot in target.slots for path in (slot.selector, slot.tolerations) if path]
    fields = [("f:data", f"f:{CONFIG_KEY}")] if target.embedded else [("f:spec", f"f:{path[0]}") for path in paths]
    for entry in dig(live, "metadata", "managedFields") or []:
        if entry.get("manager") in FIELD_MANAGERS and any(dig(entry, "fieldsV1", *path) is not None for path in fields):
            return FIELD_MANAGERS[entry["manager"]], f"field manager {entry['manager']}"
    return None


def check(target: Target, live: Json | None) -> Check:
    if found := owner_of(target, live):
        return OTHER_OWNER.failed(
            f"{found[0]} manages {target} ({found[1]}), and would undo the edit.",
            "Make the change in its source; check mode with other_owner in skip_checks shows what to write.",
            owner=found[0],
        )
    if _HINT in labels_of(live or {}):
        return OTHER_OWNER.warned(
            f"{target} has the label {_HINT}, by which Argo CD may be tracking it.",
            "If so, make the change in Git too.",
        )
    return OTHER_OWNER.passed(f"Nothing else shows that it manages the placement in {target}.")
