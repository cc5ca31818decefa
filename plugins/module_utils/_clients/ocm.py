# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""OpenShift Cluster Manager's clusters_mgmt API."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable
from typing import Any

from .._core.dicts import Json, dig
from .._core.errors import ApiError
from .._core.run import Run
from .https import Https
from .ocm_signin import Tokens, settings_of

ROOT = "/api/clusters_mgmt/v1"
PAGE_SIZE = 100
POST_PAUSES = (1, 2, 4)

_REMEDIES = {
    400: "Correct the request.",
    401: "Sign in again. A bare access token lasts 15 minutes: use a service account or an offline token.",
    403: "Give the account a role that allows this on the cluster, such as Machine Pool Editor.",
    404: "Check ocm_url, and that the cluster and the pool still exist.",
}


class Refusal(ApiError):
    """`details` is the list that OCM adds to some errors."""

    def __init__(self, doing: str, status: int, reply: Any) -> None:
        code = dig(reply, "code") or f"http_{status}"
        trace = f" (operation {operation})" if (operation := dig(reply, "operation_id")) else ""
        remedy = _REMEDIES.get(status, "Run again, and see status.redhat.com if this persists.")
        if code == "CLUSTERS-MGMT-451":
            remedy = "Accept Red Hat's terms and conditions at console.redhat.com, then run again."
        reason = str(dig(reply, "reason") or "no reason given").rstrip(".")
        super().__init__(
            f"Could not {doing}: OCM answered {status} {code}: {reason}{trace}", remedy, code=code, status=status
        )
        details = dig(reply, "details")
        self.details: list[Json] = details if isinstance(details, list) else []


class Ocm:
    def __init__(self, run: Run) -> None:
        settings = settings_of(run)
        self._run = run
        self.url: str = settings["ocm_url"]
        self._https = Https(settings.get("ocm_ca_cert"), "ocm_ca_cert")
        self._tokens = Tokens(run, settings, self._https)

    def get(self, doing: str, path: str) -> Json | None:
        try:
            return self._request(doing, "GET", path)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def items(self, doing: str, path: str, **query: str) -> list[Json]:
        return self._pages(doing, "GET", path, query)

    def inquire(self, doing: str, path: str, body: Json) -> list[Json]:
        """A list that is asked for with a POST. Nothing is stored."""
        return self._pages(doing, "POST", path, {}, json=body)

    def _pages(self, doing: str, method: str, path: str, query: Json, **request: Any) -> list[Json]:
        found: list[Json] = []
        for number in itertools.count(1):
            page = self._request(doing, method, path, params={**query, "page": number, "size": PAGE_SIZE}, **request)
            found += page.get("items") or []
            if not page.get("items") or len(found) >= page.get("total", len(found) + 1):
                break
        return found

    def create(self, doing: str, path: str, body: Json, exists: Callable[[], object]) -> None:
        """A POST that got no clear answer may have worked, so it is sent again only after `exists` denies that."""
        self._run.permit_write(f"a request to {doing}")
        unclear = False
        for pause in (*POST_PAUSES, None):
            try:
                self._request(doing, "POST", path, json=body)
            except ApiError as error:
                unclear = unclear or error.transient
                if error.transient:
                    time.sleep(pause or 0)
                if unclear and exists():
                    return
                if not error.transient or pause is None:
                    raise
            else:
                return

    def rehearse(self, doing: str, path: str, body: Json) -> None:
        """Have a POST validated. Nothing is stored."""
        self._request(doing, "POST", path, json=body, params={"dryRun": "true"})

    def update(self, doing: str, path: str, body: Json) -> None:
        self._run.permit_write(f"a request to {doing}")
        self._request(doing, "PATCH", path, json=body)

    def delete(self, doing: str, path: str) -> None:
        self._run.permit_write(f"a request to {doing}")
        try:
            self._request(doing, "DELETE", path)
        except ApiError as error:
            if error.status != 404:
                raise

    def _request(self, doing: str, method: str, path: str, **request: Any) -> Json:
        return self._run.read_once((method, path, repr(request)), lambda: self._send(doing, method, path, request))

    def _send(self, doing: str, method: str, path: str, request: Json) -> Json:
        def exchange() -> tuple[int, Any]:
            headers = {"Authorization": f"Bearer {self._tokens.current()}", "Accept": "application/json"}
            repeat = method != "POST" or "params" in request
            return self._https.exchange(method, self.url + ROOT + path, repeat=repeat, headers=headers, **request)

        status, reply = exchange()
        if status == 401 and self._tokens.renewable:
            self._tokens.expire()
            status, reply = exchange()
        if status >= 300:
            raise Refusal(doing, status, reply)
        if status != 204 and not isinstance(reply, dict):
            cause = f"Could not {doing}: the answer from {self.url} is not JSON"
            raise ApiError(cause, "Check that ocm_url is the API's address, not the console's.", code="unreachable")
        return reply or {}
