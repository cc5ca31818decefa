# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What all Azure SDK clients share: sign-in, the write guard, error wording and long operations."""

from __future__ import annotations

import json
import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from .._core.dicts import Json, dig
from .._core.errors import ApiError, RunbookError, needs, root_cause
from .._core.run import SUBSCRIPTION_ID, Run
from .azure_signin import SignIn

_REGISTER = "Register the resource provider in this subscription (az provider register), then run again."
_TENANT = "Check that tenant and cloud_environment are those of the subscription."
_ROLE = "Assign the identity a role that allows that action at that scope."
_REMEDIES = {
    "RequestDisallowedByPolicy": "Meet that Azure Policy, for example with the option tags, or ask for an exemption.",
    "DenyAssignmentAuthorizationFailed": "No role can override a deny assignment. Ask whoever owns it.",
    "ScopeLocked": "Remove that resource lock (az lock list, az lock delete), then run again.",
    **dict.fromkeys(
        ("ResourceGroupDeletionBlocked", "InUseSubnetCannotBeDeleted", "InUseNetworkSecurityGroupCannotBeDeleted"),
        "Delete or move what still uses it, then run again.",
    ),
    "ReadOnlyDisabledSubscription": "Enable the subscription again in the Azure portal.",
    "SubscriptionNotFound": "Check subscription_id and tenant.",
    "ResourceGroupNotFound": "Check resource_group and subscription_id.",
    "InvalidSubscriptionState": _REGISTER,
    "MissingSubscriptionRegistration": _REGISTER,
}
_NOT_SERVED = ("InvalidResourceType", "NoRegisteredProviderFound", "InvalidApiVersionParameter")
# Refusals that end by themselves. A new identity takes a while to reach the directory, and a zone to lose its links.
_BUSY = {
    *("AnotherOperationInProgress", "Conflict", "CannotDeleteResource", "PrincipalNotFound"),
    *("ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity", "ReferencedResourceNotProvisioned"),
}
_USER_AGENT = "runbook.openshift"

T = TypeVar("T")


class Azure:
    def __init__(self, run: Run, *, any_subscription: bool = False) -> None:
        self._run = run
        self._sign_in = SignIn.of(run, any_subscription=any_subscription)
        self.settings = self._sign_in.settings
        self.subscription: str = self.settings["subscription_id"]
        run.works_on(SUBSCRIPTION_ID, f"Azure subscription {self.subscription}", lambda: self.subscription)
        # azure-identity logs each failure that it is about to raise.
        logging.getLogger("azure").addHandler(logging.NullHandler())

    @cached_property
    def _credential(self) -> _SharedToken:
        return self._run.once(_SharedToken, lambda: _SharedToken(self._sign_in.credential()))

    def client(self, kind: Callable[..., Any], subscription: str | None = None, **extra: Any) -> Any:
        cloud = self._sign_in.cloud
        return kind(
            self._credential,
            subscription or self.subscription,
            base_url=cloud.endpoint,
            credential_scopes=[cloud.scope],
            raw_request_hook=self._guard,
            user_agent=_USER_AGENT,
            **self._sign_in.transport,
            **extra,
        )

    def read(self, doing: str, get: Callable[..., Any], *arguments: Any, **options: Any) -> Json | None:
        """One resource in its wire shape, or None when it does not exist."""
        try:
            return self._once(doing, (get, repr((arguments, options))), lambda: _wire(get(*arguments, **options)))
        except ApiError as error:
            if is_absence(error):
                return None
            raise

    def read_all(self, doing: str, pages: Callable[..., Any], *arguments: Any, **options: Any) -> list[Json]:
        key = (pages, repr((arguments, options)))
        return self._once(doing, key, lambda: [_wire(item) for item in pages(*arguments, **options)])

    def _once(self, doing: str, key: Hashable, read: Callable[[], T]) -> T:
        def translated() -> T:
            with self.translating(doing):
                return read()

        return self._run.read_once(key, translated)

    def fetch(self, doing: str, url: str) -> tuple[int, Json]:
        """The status and body at an address for which no SDK has a method."""
        reply, body = self._exchange(doing, "GET", url)
        return reply.status_code, body

    def ask(self, doing: str, url: str, question: Json) -> Json:
        """A POST that stores nothing."""
        return self._exchange(doing, "POST", url, question)[1]

    def send(self, doing: str, method: str, url: str, body: Json | None = None) -> tuple[Json, Operation | None]:
        """A write for which we have no SDK. It returns the answer, and the long operation if there is one."""
        self._run.permit_write(f"{method} {url.partition('?')[0]}")
        reply, answer = self._exchange(doing, method, url, body)
        status_url, result_url = reply.headers.get("Azure-AsyncOperation"), reply.headers.get("Location")
        return answer, Operation(self, doing, status_url, result_url) if status_url or result_url else None

    def pages(self, doing: str, url: str | None) -> Iterator[Json]:
        while url:
            page = self.fetch(doing, url)[1]
            yield from page["value"]
            url = page.get("nextLink")

    def _exchange(self, doing: str, method: str, url: str, body: Json | None = None) -> tuple[Any, Json]:
        with needs("azure-core"):
            from azure.core.rest import HttpRequest

        with self.translating(doing):
            reply = self._pipeline.send_request(HttpRequest(method, self._pipeline.format_url(url), json=body))
            reply.raise_for_status()
            return reply, reply.json() if reply.content else {}

    @cached_property
    def _pipeline(self) -> Any:
        with needs("azure-core"):
            from azure.core import PipelineClient
            from azure.core.pipeline import policies

        cloud = self._sign_in.cloud
        sign_in = policies.BearerTokenCredentialPolicy(self._credential, cloud.scope)
        steps = [policies.UserAgentPolicy(_USER_AGENT), sign_in]
        return PipelineClient(cloud.endpoint, policies=steps, **self._sign_in.transport)

    def begin(self, doing: str, start: Callable[..., Any], *arguments: Any, **options: Any) -> Operation:
        """Start a long operation. The SDK's poller is not used: it hides time-outs and dies of one bad answer."""
        replies: list[Any] = []
        with self.translating(doing):
            start(
                *arguments,
                polling=False,
                raw_response_hook=lambda reply: replies.append(reply.http_response),
                **options,
            )
        headers = replies[-1].headers
        return Operation(self, doing, headers.get("Azure-AsyncOperation"), headers.get("Location"))

    @contextmanager
    def translating(self, doing: str) -> Iterator[None]:
        with needs("azure-core"):
            from azure.core.exceptions import AzureError, ClientAuthenticationError, HttpResponseError

        try:
            yield
        except ClientAuthenticationError as error:
            raise (_refusal(doing, error) if error.error else self._not_signed_in(error)) from error
        except HttpResponseError as error:
            raise _refusal(doing, error) from error
        except (AzureError, OSError) as error:
            cause = root_cause(error)
            raise ApiError(
                f"Could not {doing}: no answer from {self._sign_in.cloud.endpoint} ({cause})",
                "Check cloud_environment, the route or proxy, and for a private CA azure_ca_cert.",
                code="untrusted" if "CERTIFICATE_VERIFY_FAILED" in cause else "unreachable",
            ) from error

    def _not_signed_in(self, error: Any) -> ApiError:
        with needs("azure-core"):
            from azure.core.exceptions import ServiceRequestError, ServiceResponseError

        link = error
        while link and not isinstance(link, ServiceRequestError | ServiceResponseError):
            link = link.__cause__ or link.__context__
        if link:
            return ApiError(
                f"Could not reach Azure's sign-in at {self._sign_in.cloud.authority} ({root_cause(link)})",
                "Check authority_host, the route or proxy, and for a private CA azure_ca_cert.",
                code="unreachable",
            )
        remedy = {
            "cli": "Run 'az login' again.",
            "msi": "Check that this machine has a managed identity, and client_id if it has several.",
        }.get(self._sign_in.method, f"Check tenant, client_id and {self._sign_in.method}.")
        reason = str(error.message).strip().splitlines()[0]
        return ApiError(f"Could not sign in to Azure: {reason}", remedy, code="sign_in_failed")

    def _guard(self, request: Any) -> None:
        method, path = request.http_request.method, request.http_request.url.partition("?")[0]
        # Left alone, the SDK registers a missing resource provider by itself, even in the course of a read.
        if method == "POST" and path.endswith("/register"):
            provider = path.split("/")[-2]
            raise ApiError(f"{provider} is not registered", _REGISTER, code="MissingSubscriptionRegistration")
        if method not in ("GET", "HEAD"):
            self._run.permit_write(f"{method} {path}")


class _SharedToken:
    """One token for all clients and threads. Each would ask for its own, and `az` takes a second to answer."""

    def __init__(self, credential: Any) -> None:
        self._credential, self._lock = credential, threading.Lock()
        self._token: Any = None

    def get_token(self, *scopes: str, **options: Any) -> Any:
        with self._lock:
            if not self._token or options.get("claims") or self._token.expires_on - time.time() < 300:
                self._token = self._credential.get_token(*scopes, **options)
            return self._token


@dataclass(frozen=True)
class Operation:
    azure: Azure
    doing: str
    status_url: str | None
    result_url: str | None
    advice: str = ""

    def finished(self) -> bool:
        """Whether it has succeeded yet. It raises when it has failed."""
        if not self.status_url:
            return not self.result_url or self._get(self.result_url)[0] != 202
        reply = self._get(self.status_url)[1]
        if reply["status"] in ("Failed", "Canceled"):
            raise RunbookError(
                f"Azure accepted the request to {self.doing}, but it ended as {reply['status']}: {_explain(reply)}",
                f"Remove the cause and run again. {self.advice}".strip(),
                code="operation_failed",
            )
        return bool(reply["status"] == "Succeeded")

    def result(self) -> Json:
        return self._get(self.result_url)[1] if self.result_url else {}

    def _get(self, url: str) -> tuple[int, Json]:
        return self.azure.fetch(f"follow the request to {self.doing}", url)


def is_absence(error: ApiError) -> bool:
    """Whether it says that the resource does not exist, and not that its place or its kind does not."""
    return error.status == 404 and error.code not in (*_REMEDIES, *_NOT_SERVED)


def _wire(model: Any) -> Json:
    """A model as the service sent it. SDKs of azure.azcollection's age have models that are not mappings."""
    if isinstance(model, dict):
        # Threads that read a kind for the first time at once can get it unconverted.
        return model
    document: Json = model.as_dict() if isinstance(model, Mapping) else model.serialize(keep_readonly=True)  # type: ignore[attr-defined]
    return document


def _explain(body: Any) -> str:
    """An ARM error body in one line. With several faults, only the details say anything."""
    error = dig(body, "error") or {}
    return "; ".join(
        f"{entry.get('message') or 'no reason given'}" + (f" ({entry['target']})" if entry.get("target") else "")
        for entry in error.get("details") or [error]
    )


def _refusal(doing: str, error: Any) -> ApiError:
    try:
        # The replies of the older SDKs, such as that for roles, have no json().
        body = json.loads(error.response.text())
    except (AttributeError, ValueError):
        body = None
    status = error.status_code
    code = dig(body, "error", "code") or f"http_{status}"
    asked = error.response.headers.get("Retry-After", "") if error.response is not None else ""
    retry_after = int(asked) if asked.isdigit() else 0
    if code in _BUSY:
        return ApiError(_explain(body), code="busy", status=status, retry_after=retry_after)
    remedy = _remedy(status, code, error.response.request.url if error.response is not None else "")
    cause = f"Could not {doing}: Azure answered {status} {code}: {_explain(body)}"
    return ApiError(cause, remedy, code=code, status=status, retry_after=retry_after)


def _remedy(status: int | None, code: str, url: str) -> str:
    if code in _REMEDIES:
        return _REMEDIES[code]
    if code in _NOT_SERVED and "/microsoft.redhatopenshift/" in url.lower():
        return "Set aro_api_version to an API version that the region has, such as 2026-09-01-preview."
    if code in _NOT_SERVED:
        return "Check the location, and that this Azure cloud offers that kind of resource there."
    by_status: dict[int | None, str] = {400: "Correct the request.", 401: _TENANT, 403: _ROLE}
    return by_status.get(status, "Run again, and see Azure's service health if this persists.")
