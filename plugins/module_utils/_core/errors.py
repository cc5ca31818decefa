# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Errors that the runner turns into one message: the cause, then the next step."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from .requirements import how_to_install

TRANSIENT = (429, 500, 502, 503, 504)

_IMPORTING = threading.RLock()


class RunbookError(Exception):
    """A failure that a user can act on. `code` is for a `rescue` section to test."""

    def __init__(self, cause: str, remedy: str = "", *, code: str = "failed") -> None:
        self.cause = cause if cause.endswith((".", "?")) else f"{cause}."
        self.remedy = remedy
        self.code = code
        # What the module returns beside the message.
        self.result: dict[str, object] = {}
        super().__init__(f"{self.cause} {remedy}".strip())

    @property
    def unreadable(self) -> bool:
        """Whether it says only that we could not look, and nothing of how things are."""
        return self.code == "no_credentials"


class InputError(RunbookError):
    """An option or a file that cannot be used as it was given."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy, code="invalid_input")


class ApiError(RunbookError):
    """A service refused a request or could not be asked. `status` is None when there was no HTTP answer."""

    def __init__(
        self, cause: str, remedy: str = "", *, code: str, status: int | None = None, retry_after: int = 0
    ) -> None:
        super().__init__(cause, remedy, code=code)
        self.status, self.retry_after = status, retry_after

    @property
    def unreadable(self) -> bool:
        return self.status in (None, 401, 403) or self.transient

    @property
    def transient(self) -> bool:
        """Whether the same request may work a moment later."""
        return self.code == "unreachable" or self.status in TRANSIENT


@contextmanager
def needs(package: str) -> Iterator[None]:
    """Turn a failed import into the requirements file and the command that install `package`.

    Threads take turns: Python locks each module by itself, so two that enter a package at different places deadlock.
    """
    try:
        with _IMPORTING:
            yield
    except ImportError as error:
        raise RunbookError(
            f"The Python package {package} cannot be imported by {sys.executable} ({error})",
            how_to_install(package, sys.executable),
            code="missing_library",
        ) from error


def root_cause(error: BaseException) -> str:
    """The innermost message of a chain of transport errors, which is the one that says what happened."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error) or type(error).__name__
