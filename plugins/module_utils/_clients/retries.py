# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""When a request is sent again. All clients share this, and use it only for requests that can be repeated."""

from __future__ import annotations

import ssl
from collections.abc import Callable
from functools import partial
from typing import Any

from .._core.errors import TRANSIENT, needs
from .._core.trace import traced

CONNECT_SECONDS, READ_SECONDS = 15, 60


def retries() -> Any:
    """Six tries within ten seconds, or four when there is no answer."""
    with needs("urllib3"):
        from urllib3 import Retry
        from urllib3.exceptions import ProtocolError

    class Retries(Retry):
        def increment(self, *arguments: Any, **options: Any) -> Any:
            """A load balancer hangs up in the handshake while its server restarts. No other TLS error passes."""
            error = options.get("error")
            if error and error.args and isinstance(error.args[0], ssl.SSLEOFError):
                options["error"] = ProtocolError("Connection aborted.", error.args[0])
            return super().increment(*arguments, **options)

    limits = {"total": 5, "connect": 2, "read": 3, "other": 0, "backoff_factor": 0.3}
    return Retries(**limits, status_forcelist=TRANSIENT, allowed_methods=None, raise_on_status=False)  # type: ignore[arg-type]


def repeat(session: Any, *, methods: tuple[str, ...] | None = None, connections: int = 10) -> Any:
    with needs("requests"):
        from requests.adapters import HTTPAdapter

    adapter = HTTPAdapter(max_retries=retries().new(allowed_methods=methods), pool_maxsize=connections)
    for scheme in ("https://", "http://"):
        session.mount(scheme, adapter)
    return trace_session(session)


def trace_session(session: Any) -> Any:
    """Have a session of requests, or of an SDK's copy of it, write each of its requests to the trace."""
    for adapter in set(session.adapters.values()):
        adapter.send = partial(_send_traced, adapter.send)
    return session


def retries_of(response: Any) -> int:
    """How often urllib3 sent the request again before it got this response."""
    return len(response.retries.history) if response.retries else 0


def _send_traced(send: Callable[..., Any], request: Any, **options: Any) -> Any:
    with traced(request.method, request.url) as exchange:
        reply = send(request, **options)
        exchange.answered(reply.status_code, reply.headers, retries_of(reply.raw))
        return reply


def repeating_session(connections: int = 10) -> Any:
    with needs("requests"):
        from requests import Session

    return repeat(Session(), connections=connections)
