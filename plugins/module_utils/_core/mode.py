# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Why a module runs. The action plugin chooses the mode, and the runner holds the module to it."""

from __future__ import annotations

from enum import StrEnum


class Mode(StrEnum):
    # An audit. It compares, and leaves out the preconditions that are about whoever would make the change.
    LOOK = "look"
    # The plan that a real run makes before its first write. All that would stop the change stops the plan.
    PLAN = "plan"
    # Ansible's check mode. No real run follows and no credential is issued, so `unknown` only warns.
    CHECK = "check"
    APPLY = "apply"

    @property
    def writes(self) -> bool:
        return self is Mode.APPLY

    @property
    def counts_changes(self) -> bool:
        """Whether the task is `changed` when it has changes."""
        return self in (Mode.CHECK, Mode.APPLY)

    @property
    def tolerates_unknown(self) -> bool:
        return self in (Mode.LOOK, Mode.CHECK)
