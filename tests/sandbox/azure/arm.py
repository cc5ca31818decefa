"""What Resource Manager does before a resource provider sees a request: sign-in, scopes, routing and paging."""

from __future__ import annotations

import re
from collections.abc import Callable
from urllib.parse import urlencode

from flask import Response, request

from .. import Json
from ..context import Context
from ..web import Fault, Service, reply
from .login import CLIENT_ID, Login

SUBSCRIPTION = "5b000000-0000-4000-8000-000000000003"
OTHER_SUBSCRIPTION = "5b000000-0000-4000-8000-000000000004"
_DISABLED_SUBSCRIPTION = "5b000000-0000-4000-8000-000000000005"
REGION = "eastus2"
PAGE_SIZE = 20


class ArmError(Exception):
    def __init__(self, status: int, code: str, message: str, *, retry_after: int = 0, **more: object) -> None:
        super().__init__(message)
        self.status = status
        self.body: Json = {"error": {"code": code, "message": message, **more}}
        self.headers = {"X-Ms-Error-Code": code} | ({"Retry-After": str(retry_after)} if retry_after else {})


def forbid(method: str, path: str) -> Fault:
    """The fault of an identity that lacks a role."""
    message = f"The client '{CLIENT_ID}' does not have authorization to perform this action over this scope."
    return Fault(method, path, 403, {"error": {"code": "AuthorizationFailed", "message": message}})


def page(items: list[Json]) -> Response:
    start = int(request.args.get("$skipToken", 0))
    size = int(request.args.get("$top", PAGE_SIZE)) if start else PAGE_SIZE
    body: Json = {"value": items[start : start + size]}
    if start + size < len(items):
        body["nextLink"] = f"{request.base_url}?{urlencode({**request.args.to_dict(), '$skipToken': start + size})}"
    return reply(body)


class Arm(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "azure")
        self.login = Login(self)
        self.groups: set[str] = set()
        self._routes: list[tuple[str, re.Pattern[str], Callable[..., Response]]] = []
        # For the addresses that no route has.
        self.fallback: Callable[[str], Response]
        self.has_group: Callable[[str], bool]
        # Each may refuse a request for its path.
        self.gates: list[Callable[[str], None]] = []
        methods = ["GET", "PUT", "PATCH", "DELETE", "POST"]
        self.app.route("/subscriptions/<subscription>/<path:path>", methods=methods)(self._dispatch)
        self.app.get("/subscriptions")(self._subscriptions)

    def route(self, method: str, template: str, handler: Callable[..., Response]) -> None:
        """`template` follows the subscription and matches in any case. Each `{}` in it is an argument."""
        pattern = re.escape(template).replace(r"\{\}", "([^/]+)")
        self._routes.append((method, re.compile(pattern, re.IGNORECASE), handler))

    def _dispatch(self, subscription: str, path: str) -> Response:
        try:
            self._admit(subscription)
            for gate in self.gates:
                gate(f"/subscriptions/{subscription}/{path}")
            for method, pattern, handler in self._routes:
                if method == request.method and (match := pattern.fullmatch(f"/{path}")):
                    self._require_group(subscription, path)
                    return handler(*match.groups())
            return self.fallback(f"/subscriptions/{subscription}/{path}")
        except ArmError as error:
            return reply(error.body, error.status, error.headers)

    def _subscriptions(self) -> Response:
        try:
            self._admit(SUBSCRIPTION)
        except ArmError as error:
            return reply(error.body, error.status, error.headers)
        states = {SUBSCRIPTION: "Enabled", OTHER_SUBSCRIPTION: "Enabled", _DISABLED_SUBSCRIPTION: "Disabled"}
        return page([{"subscriptionId": key, "state": state} for key, state in states.items()])

    def _admit(self, subscription: str) -> None:
        if not self.login.accepts(request.headers.get("Authorization", "").removeprefix("Bearer ")):
            raise ArmError(401, "InvalidAuthenticationToken", "The access token is invalid.")
        if subscription.lower() not in (SUBSCRIPTION, OTHER_SUBSCRIPTION):
            raise ArmError(404, "SubscriptionNotFound", f"The subscription '{subscription}' could not be found.")
        if "api-version" not in request.args:
            raise ArmError(400, "InvalidParameter", "The request is missing required parameter 'api-version'.")

    def _require_group(self, subscription: str, path: str) -> None:
        scope, _, rest = path.partition("/")
        group = rest.partition("/")[0]
        known = group.lower() in self.groups or self.has_group(f"/subscriptions/{subscription}/{scope}/{group}")
        if scope.lower() == "resourcegroups" and not known:
            raise ArmError(404, "ResourceGroupNotFound", f"Resource group '{group}' could not be found.")
