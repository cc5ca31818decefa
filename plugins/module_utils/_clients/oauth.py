# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""From a password to a token at a cluster's OAuth server, as `oc login` does."""

from __future__ import annotations

import base64
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from .._core.dicts import dig
from .._core.errors import ApiError
from .._core.run import Run
from .https import Https

WRONG_PASSWORD = "wrong_password"
_DEFAULT_LIFE = 86400


class Token(NamedTuple):
    value: str
    expires_at: datetime


def request_token(run: Run, api_url: str, username: str, password: str, ca_cert: str | None) -> Token:
    """A user who is not live yet is refused like a wrong password."""
    https = Https(ca_cert, "ca_cert")
    status, metadata = https.exchange("GET", f"{api_url}/.well-known/oauth-authorization-server", repeat=True)
    endpoint = str(dig(metadata, "authorization_endpoint") or "")
    if not endpoint.startswith("https://"):
        cause = f"{api_url} names no OAuth server (it answered {status})"
        raise ApiError(cause, "Check that the cluster is ready.", code="sign_in_failed", status=status)
    run.permit_write(f"a sign-in as {username}")
    pair = base64.b64encode(f"{username}:{password}".encode()).decode()
    run.secrets.add(pair)
    status, _, headers = https.exchange_whole(
        "GET",
        endpoint,
        repeat=True,
        params={"client_id": "openshift-challenging-client", "response_type": "token"},
        headers={"X-CSRF-Token": "1", "Authorization": f"Basic {pair}"},
    )
    if status == 401:
        remedy = "Check username and password. A new user takes some minutes to work."
        raise ApiError(f"The cluster's OAuth server refused user {username}", remedy, code=WRONG_PASSWORD, status=401)
    location = urlsplit(headers.get("Location", ""))
    answer = {key: values[0] for key, values in (parse_qs(location.query) | parse_qs(location.fragment)).items()}
    if "access_token" not in answer:
        reason = answer.get("error_description") or answer.get("error") or f"it answered {status}"
        cause = f"The cluster's OAuth server gave user {username} no token: {reason}"
        remedy = "Check that 'oc login' works, and that no other identity provider has a user of that name."
        raise ApiError(cause, remedy, code="sign_in_failed", status=status)
    life = timedelta(seconds=int(answer.get("expires_in") or _DEFAULT_LIFE))
    return Token(answer["access_token"], datetime.now(UTC) + life)
