# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""One line for each request that a client sends. It holds no body, and no header but the service's request ID."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode, urlsplit

TRACE_VARIABLE = "RUNBOOK_TRACE"
HOW_TO_TRACE = f"Run again with -vvv, or with {TRACE_VARIABLE}=FILE in the environment, for a trace of the requests."

# Azure, Entra, Kubernetes, OCM, OCI, Nutanix and others.
_ID_HEADERS = ("x-ms-request-id", "audit-id", "x-operation-id", "opc-request-id", "ntnx-request-id", "x-request-id")
# The value of any other parameter may be a signature or a token.
_PLAIN_PARAMETERS = {"api-version", "dryRun", "fieldSelector", "labelSelector", "limit", "page", "size", "watch"}

_listeners: list[Callable[[str], None]] = []


@dataclass
class Exchange:
    """What became of a request."""

    outcome: str = "unanswered"
    retries: int | str = "-"
    request_id: str = "-"

    def answered(self, status: int | str, headers: Mapping[str, str], retries: int = 0) -> None:
        self.outcome, self.retries = str(status), retries
        for name in _ID_HEADERS:
            if name in headers:
                self.request_id = headers[name]
                return


@contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


@contextmanager
def traced(method: str, url: str) -> Iterator[Exchange]:
    exchange, started = Exchange(), time.monotonic()
    try:
        yield exchange
    finally:
        milliseconds = round((time.monotonic() - started) * 1000)
        for listener in _listeners:
            details = f"{milliseconds}ms retries={exchange.retries} id={exchange.request_id}"
            listener(f"{method} {_address(url)} {exchange.outcome} {details}")


def _address(url: str) -> str:
    parts = urlsplit(url)
    query = [(name, value if name in _PLAIN_PARAMETERS else "*") for name, value in parse_qsl(parts.query)]
    server = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=server, query=urlencode(query, safe="*=,/"), fragment="").geturl()
