# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What topics and clients may know of the task that they run in."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

from .approval import covers
from .checks import Check
from .dicts import Json, dig
from .errors import ApiError, InputError, RunbookError
from .plan import LATER, Change
from .wait import Waiter

T = TypeVar("T")
OptionsT = TypeVar("OptionsT", bound=Mapping[str, object])

# The kinds of ID. The words are stored in plans.
CLUSTER_ID, PROVIDER_ID, MANAGEMENT_ID = "cluster_id", "provider_id", "management_cluster_id"
SUBSCRIPTION_ID, HUB_ID = "subscription_id", "hub_cluster_id"


@dataclass
class Target:
    """Something that a task works on. Its ID is read only if there is a change or a pinned ID."""

    kind: str
    title: str
    read_id: Callable[[], str | None]

    @cached_property
    def id(self) -> str | None:
        try:
            return (self.read_id() or "").lower() or None
        except ApiError:
            return None

    @property
    def is_cluster(self) -> bool:
        return self.kind in (CLUSTER_ID, PROVIDER_ID)


@dataclass
class Run:
    # The task's options. Read one by its name through `options`, so that mypy knows the name and the type.
    params: Json
    progress: Callable[[str], None]
    secrets: set[str] = field(default_factory=set)
    check_mode: bool = False
    writable: bool = False
    on_change: Callable[[Change], None] = lambda _change: None
    applied: list[Change] = field(default_factory=list)
    # By id, what a look during the change has made of a check that the plan deferred.
    second_looks: dict[str, Check] = field(default_factory=dict)
    # What the looks of one audit share. Any other task reads afresh, since it waits for things to change.
    shared: dict[Hashable, Any] | None = None
    targets: dict[tuple[str, str], Target] = field(default_factory=dict)
    controller_is_present: Callable[[], bool] = lambda: True

    def works_on(self, kind: str, title: str, read_id: Callable[[], str | None]) -> None:
        """Clients call this, so that no module can forget it."""
        self.targets.setdefault((kind, title), Target(kind, title, read_id))

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` returns or raises. The looks of an audit call it only once for each key."""
        if self.shared is None:
            return make()
        if key not in self.shared:
            try:
                self.shared[key] = make()
            except RunbookError as error:
                self.shared[key] = error
        outcome: T = self.shared[key]
        if isinstance(outcome, RunbookError):
            raise outcome
        return outcome

    def read_once(self, key: Hashable, read: Callable[[], T]) -> T:
        """As `once`, for a document that the caller may edit."""
        return read() if self.shared is None else deepcopy(self.once(key, read))

    def permit_write(self, what: str) -> None:
        """Clients call this before each write. It passes only once the preflight has, and never in check mode."""
        if not self.writable:
            raise RunbookError(
                f"Refused to send {what}: this task may only read at this point",
                "Nothing was changed. Please report this as a bug in runbook.openshift.",
                code="write_refused",
            )
        if not self.controller_is_present():
            cause = f"Refused to send {what}: ansible-playbook was interrupted, or its connection was lost"
            raise RunbookError(cause, "Run again to resume.", code="cancelled")

    def record_change(self, change: Change) -> None:
        """Note a change as soon as a service has accepted it, so that a later failure still reports it."""
        if change not in self.applied:
            self.applied.append(change)
            self.on_change(change)
            self.progress(change.sentence())

    def options(self, shape: type[OptionsT]) -> OptionsT:
        """The task's options as the TypedDict `shape`. One that this module does not take is None.

        A unit test holds `NodeBootOptions` to the `SPEC` of `node_boot`, and `HostOptions` to `HOST_OPTIONS` beside it.
        """
        return cast(OptionsT, dict.fromkeys(shape.__annotations__) | self.params)

    @property
    def waits(self) -> bool:
        return bool(self.params["wait"])

    @property
    def wait_timeout(self) -> int:
        return int(self.params["wait_timeout"])

    def waiter(self) -> Waiter:
        """Its time limit begins now."""
        return Waiter(self.progress, self.wait_timeout)

    def planned(self, kind: str, *actions: str) -> list[Json]:
        """Changes that earlier tasks would have made, had this not been check mode."""
        return [each for each in self._earlier if each.get("kind") == kind and each.get("action") in actions]

    def already_planned(self, change: Change) -> bool:
        # Two tasks may update one thing in different ways.
        if change.action in ("update", "merge"):
            return any(covers(each, change) for each in self._earlier)
        step = (change.action, change.kind, change.name)
        return any((each.get("action"), each.get("kind"), each.get("name")) == step for each in self._earlier)

    @property
    def planned_cluster(self) -> Json | None:
        """The documents of a cluster that an earlier task would have created, had this not been check mode."""
        return self.params.get("planned_cluster") if self.check_mode else None

    @property
    def _earlier(self) -> list[Json]:
        given = self.params.get("planned_changes") if self.check_mode else None
        return given or []

    @property
    def approved(self) -> list[Json] | None:
        """The changes of a plan to which the task is held, if it is."""
        return self.params.get("approved_changes")

    def approved_value(self, kind: str, name: str, key: str) -> Any:
        """What the approved plan chose where the task leaves a choice."""
        own = [each for each in self.approved or [] if (each.get("kind"), each.get("name")) == (kind, name)]
        values = [dig(each, "after", key) for each in own]
        return next((value for value in values if value and LATER not in str(value)), None)

    def overrides(self, check_id: str) -> bool:
        return check_id in {name.strip().lower() for name in self.params["skip_checks"]}

    def given_options(self, names: Iterable[str]) -> Json:
        """The named options that the task gave. A blank one, as from an empty survey answer, counts as not given."""
        values = {name: self.params.get(name) for name in names}
        trimmed = {name: value.strip() if isinstance(value, str) else value for name, value in values.items()}
        return {name: value for name, value in trimmed.items() if value not in (None, "")}


def from_environment(names: Mapping[str, Sequence[str]]) -> Json:
    """For each option, the first of its environment variables that is not blank."""
    found: Json = {}
    for option, variables in names.items():
        for variable in variables:
            if value := os.environ.get(variable, "").strip():
                found.setdefault(option, value)
    return found


def refuse_contradictions(names: Mapping[str, Sequence[str]], given: Json) -> None:
    """Two environment variables for one option have to agree, unless the option itself is given."""
    for option, variables in names.items():
        values = {name: value for name in variables if (value := os.environ.get(name, "").strip())}
        if option not in given and len({value.lower().rstrip("/") for value in values.values()}) > 1:
            raise InputError(f"{' and '.join(values)} have different values", f"Unset all but one, or give {option}.")
