# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Checks: the shape of everything that a module looks at."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from .dicts import Json
from .errors import ApiError, RunbookError

Status = Literal["pass", "deferred", "warn", "unknown", "fail"]
STATUSES: tuple[Status, ...] = get_args(Status)
FailOn = Literal["warn", "unknown", "fail", "never"]
FAIL_ON: tuple[FailOn, ...] = get_args(FailOn)


@dataclass(frozen=True)
class Check:
    id: str
    status: Status
    summary: str
    remedy: str = ""
    evidence: Json = field(default_factory=dict)

    def sentence(self) -> str:
        return f"{self.summary} {self.remedy}".strip()


class CallerCheck(Check):
    """A precondition about the account or the machine that makes a change, and not about the cluster."""


class FirmCheck(Check):
    """A precondition that `skip_checks` does not override."""


def firm(check: Check) -> Check:
    return FirmCheck(**vars(check))


@dataclass(frozen=True)
class Rule:
    """A kind of check. Its id is public, and `meaning` goes into the generated reference."""

    id: str
    meaning: str
    about_caller: bool = False

    def passed(self, summary: str, **evidence: Any) -> Check:
        return self._check("pass", summary, "", evidence)

    def deferred(self, summary: str, **evidence: Any) -> Check:
        return self._check("deferred", summary, "", evidence)

    def warned(self, summary: str, remedy: str, **evidence: Any) -> Check:
        return self._check("warn", summary, remedy, evidence)

    def unknown(self, summary: str, remedy: str = "", **evidence: Any) -> Check:
        return self._check("unknown", summary, remedy, evidence)

    def failed(self, summary: str, remedy: str, **evidence: Any) -> Check:
        return self._check("fail", summary, remedy, evidence)

    def unreadable(self, error: ApiError) -> Check:
        return self.unknown(error.cause, error.remedy, code=error.code)

    def read(self, look: Callable[..., Check], *arguments: Any) -> Check:
        """The check that `look` makes, or an unknown one when a service does not let it look."""
        try:
            return look(*arguments)
        except ApiError as error:
            return self.unreadable(error)

    def _check(self, status: Status, summary: str, remedy: str, evidence: Json) -> Check:
        shape = CallerCheck if self.about_caller else Check
        return shape(self.id, status, summary, remedy, evidence)


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=STATUSES.index, default="pass")


def blocks(status: Status, *, check_mode: bool, threshold: Status = "unknown") -> bool:
    """Whether a check stops a run. Check mode issues no credential, so there it cannot be stopped by `unknown`."""
    if check_mode and status == "unknown":
        return False
    return STATUSES.index(status) >= STATUSES.index(threshold)


def problems(checks: Iterable[Check], fail_on: FailOn, *, check_mode: bool) -> list[str]:
    """What to say of each check that is `fail_on` or worse."""
    if fail_on == "never":
        return []
    bad = [check for check in checks if blocks(check.status, check_mode=check_mode, threshold=fail_on)]
    return list(dict.fromkeys(check.sentence() for check in bad))


def refusal(checks: Iterable[Check], *, check_mode: bool) -> RunbookError | None:
    """The error of a changing module whose preconditions do not all hold."""
    reasons = dict.fromkeys(
        f"[{each.id}] {each.sentence()}" for each in checks if blocks(each.status, check_mode=check_mode)
    )
    return RunbookError(" ".join(["This task changed nothing.", *reasons]), code="preflight") if reasons else None


def distinct(checks: Iterable[Check]) -> list[Check]:
    return list({(check.id, check.sentence()): check for check in checks}.values())
