# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""JSON over HTTPS, for services that have no SDK."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from .._core.errors import ApiError, needs, root_cause
from .retries import CONNECT_SECONDS, READ_SECONDS, repeating_session, trace_session


class Https:
    def __init__(self, ca_cert: str | bool | None, ca_option: str) -> None:
        with needs("requests"):
            from requests import Session

        self._ca_cert, self._ca_option = ca_cert, ca_option
        self._once, self._repeating = trace_session(Session()), repeating_session()

    def exchange(self, method: str, url: str, *, repeat: bool, **request: Any) -> tuple[int, Any]:
        """The status, and the body if it is JSON. `repeat` says that sending the request twice does no harm."""
        return self.exchange_whole(method, url, repeat=repeat, **request)[:2]

    def exchange_whole(self, method: str, url: str, *, repeat: bool, **request: Any) -> tuple[int, Any, Any]:
        """With the answer's headers."""
        session = self._repeating if repeat else self._once
        request["headers"] = {"User-Agent": "runbook.openshift", **request.get("headers", {})}
        # Without an `auth`, requests would put what ~/.netrc has for the host in place of our Authorization header.
        request |= {
            "auth": lambda prepared: prepared,
            "allow_redirects": False,
            "timeout": (CONNECT_SECONDS, READ_SECONDS),
        }
        try:
            reply = session.request(method, url, verify=True if self._ca_cert is None else self._ca_cert, **request)
        except OSError as error:
            cause = root_cause(error)
            raise ApiError(
                f"No answer from {'/'.join(url.split('/')[:3])} ({cause})",
                f"Check the address, the route or proxy, and for a private CA {self._ca_option}.",
                code="untrusted" if "CERTIFICATE_VERIFY_FAILED" in cause else "unreachable",
            ) from error
        with suppress(ValueError):
            return reply.status_code, reply.json(), reply.headers
        return reply.status_code, None, reply.headers
