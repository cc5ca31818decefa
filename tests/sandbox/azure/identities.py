"""Managed identities, their federated credentials, and role assignments."""

from __future__ import annotations

import math
import time
import uuid
from collections import defaultdict

from flask import Response, request

from .. import Json
from .arm import ArmError, page
from .login import CLIENT_ID
from .store import Quick, Store, group_of, parent_of

IDENTITIES, ROLES = "userassignedidentities", "roleassignments"
CREDENTIALS = f"{IDENTITIES}/federatedidentitycredentials"
# Azure states 2 writes a second for a subscription and 0.25 for an identity, but not over what time.
WINDOW_SECONDS, PER_SUBSCRIPTION, PER_IDENTITY = 20, 40, 5
SECONDS_TO_REPLICATE = 30


class Directory:
    """`may_assign` is whether the sandbox's service principal has more than the role Contributor."""

    def __init__(self, store: Store) -> None:
        self.store, self.may_assign = store, True
        self.born: dict[str, float] = {}
        self.writes: dict[str, list[float]] = defaultdict(list)
        self.held_until: dict[str, float] = {}
        store.kinds |= {IDENTITIES: Identity(self), CREDENTIALS: Credential(self), ROLES: Assignment(self)}
        store.queries["/microsoft.authorization/permissions"] = self._permissions

    def reset(self) -> None:
        self.may_assign = True
        self.writes.clear()

    def sign_in(self, client_id: str, issuer: str, account: str) -> str:
        """A workload's token exchange. It returns the principal."""
        found = [
            each
            for each in self.store.below("/subscriptions", IDENTITIES)
            if each["properties"]["clientId"] == client_id
        ]
        if not found:
            raise ArmError(401, "unauthorized_client", f"AADSTS700016: Application '{client_id}' was not found.")
        wanted = {"issuer": issuer, "subject": f"system:serviceaccount:{account}", "audiences": ["openshift"]}
        if not any(
            wanted.items() <= each["properties"].items() for each in self.store.below(found[0]["id"], CREDENTIALS)
        ):
            raise ArmError(401, "invalid_client", "AADSTS70021: No matching federated identity record found.")
        return str(found[0]["properties"]["principalId"])

    def authorize(self, principal: str, path: str) -> None:
        if all(each["properties"]["principalId"] != principal for each in self.store.below(group_of(path), ROLES)):
            raise forbidden(principal, path)

    def _permissions(self, _path: str) -> Response:
        contributor = {
            "actions": ["*"],
            "notActions": ["Microsoft.Authorization/*/Delete", "Microsoft.Authorization/*/Write"],
        }
        administrator = {"actions": ["*/read", "Microsoft.Authorization/*"], "notActions": []}
        return page([contributor, administrator] if self.may_assign else [contributor])


def forbidden(client: str, scope: str) -> ArmError:
    return ArmError(
        403,
        "AuthorizationFailed",
        f"The client '{client}' does not have authorization to perform action over scope '{scope}'.",
    )


class _Ruled(Quick):
    def __init__(self, directory: Directory) -> None:
        super().__init__(directory.store)
        self.directory = directory


class Identity(_Ruled):
    def admit(self, path: str) -> None:
        parts, now = path.lower().split("/"), self.store.context.now()
        limits = {parts[2]: PER_SUBSCRIPTION, "/".join(parts[:9]): PER_IDENTITY}
        for key, limit in limits.items():
            recent = self.directory.writes[key] = [
                each for each in self.directory.writes[key] if now - each < WINDOW_SECONDS
            ]
            if len(recent) >= limit:
                wait = math.ceil((recent[0] + WINDOW_SECONDS - now) * self.store.context.pace)
                raise ArmError(
                    429, "SubscriptionRequestsThrottled", f"Please try again after '{wait}' seconds.", retry_after=wait
                )
        for key in limits:
            self.directory.writes[key].append(now)

    def accept(self, path: str, body: Json) -> None:
        fresh = {"clientId": str(uuid.uuid4()), "principalId": str(uuid.uuid4())}
        body["properties"] = self.store.get(path).get("properties", fresh)
        self.directory.born.setdefault(body["properties"]["principalId"], self.store.context.now())


class Credential(Identity):
    def admit(self, path: str) -> None:
        identity = parent_of(path).lower()
        if time.monotonic() < self.directory.held_until.get(identity, 0):
            code = "ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity"
            raise ArmError(
                409,
                code,
                "Too many Federated Identity Credentials are written concurrently for the managed identity "
                f"'{identity}'.",
            )
        super().admit(path)
        self.directory.held_until[identity] = time.monotonic() + (self.store.arm.latency if request else 0)

    def accept(self, path: str, body: Json) -> None:
        for other in self.store.below(parent_of(path), CREDENTIALS):
            alike = all(other["properties"][key] == body["properties"][key] for key in ("issuer", "subject"))
            if alike and other["id"].lower() != path.lower():
                raise ArmError(
                    400, "BadRequest", "Issuer and subject combination already exists for this Managed Identity."
                )


class Assignment(_Ruled):
    def admit(self, path: str) -> None:
        if not self.directory.may_assign:
            raise forbidden(CLIENT_ID, path)

    def accept(self, path: str, body: Json) -> None:
        def grant(assignment: Json) -> tuple[str, str]:
            return assignment["properties"]["principalId"], assignment["properties"]["roleDefinitionId"].lower()

        properties, born = body["properties"], self.directory.born.get(body["properties"]["principalId"])
        young = born is not None and self.store.context.now() - born < SECONDS_TO_REPLICATE
        if born is None or (young and "principalType" not in properties):
            raise ArmError(
                400, "PrincipalNotFound", f"Principal {properties['principalId']} does not exist in the directory."
            )
        for other in self.store.below(group_of(path), ROLES):
            if other["id"].lower() == path.lower() and grant(other) != grant(body):
                raise ArmError(
                    400,
                    "RoleAssignmentUpdateNotPermitted",
                    "Tenant ID, application ID, principal ID, and scope are not allowed to be updated.",
                )
            if other["id"].lower() != path.lower() and grant(other) == grant(body):
                raise ArmError(409, "RoleAssignmentExists", "The role assignment already exists.")
        properties["scope"] = group_of(path)
