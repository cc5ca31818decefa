"""Managed identities, their federated credentials, and role assignments."""

from __future__ import annotations

import math
import time
import uuid
from collections import defaultdict
from fnmatch import fnmatchcase

from flask import Response, request

from .. import Json
from ..web import reply
from .arm import ArmError, page
from .login import CLIENT_ID, OPERATOR_CLIENT_ID
from .store import Quick, Store, group_of, parent_of

IDENTITIES, ROLES = "userassignedidentities", "roleassignments"
CREDENTIALS = f"{IDENTITIES}/federatedidentitycredentials"
# Azure states 2 writes a second for a subscription and 0.25 for an identity, but not over what time.
WINDOW_SECONDS, PER_SUBSCRIPTION, PER_IDENTITY = 20, 40, 5
SECONDS_TO_REPLICATE = 30
# Until a new role assignment or federated credential works. In Azure that takes minutes.
SECONDS_TO_SPREAD = 20
CONTRIBUTOR, READER = "b24988ac-6180-42a0-ab88-20f7382dd24c", "acdd72a7-3385-48ef-bd42-f606fba81ae7"
NETWORK_CONTRIBUTOR = "4d97b98b-1d4f-4787-a291-c67834d212e7"
_PERMISSIONS: dict[str, Json] = {
    CONTRIBUTOR: {
        "actions": ["*"],
        "notActions": ["Microsoft.Authorization/*/Delete", "Microsoft.Authorization/*/Write"],
    },
    NETWORK_CONTRIBUTOR: {"actions": ["Microsoft.Authorization/*/read", "Microsoft.Network/*"], "notActions": []},
    READER: {"actions": ["*/read"], "notActions": []},
    # ARO's cloud controller manager.
    "a1f96423-95ce-4224-ab27-4e3dc72facd4": {
        "actions": ["Microsoft.Network/routeTables/join/action"],
        "notActions": [],
    },
}
# Any other role, as of one of OpenShift's operators, is for other work than Private Link.
_NARROW: Json = {"actions": ["Microsoft.Compute/*", "Microsoft.Storage/*"], "notActions": []}


class Directory:
    """`may_assign` is whether the sandbox's service principal has more than the role Contributor."""

    def __init__(self, store: Store) -> None:
        self.store, self.may_assign = store, True
        self.born: dict[str, float] = {}
        self.writes: dict[str, list[float]] = defaultdict(list)
        self.held_until: dict[str, float] = {}
        self.works_from: dict[str, float] = {}
        # The role that the HyperShift operator's service principal has at each scope.
        self.operator_roles: dict[str, str] = {}
        # Where the sandbox's service principal may only read, and do these actions.
        self.limited: dict[str, list[str]] = {}
        store.kinds |= {IDENTITIES: Identity(self), CREDENTIALS: Credential(self), ROLES: Assignment(self)}
        store.queries["/microsoft.authorization/permissions"] = self._permissions
        store.queries["/microsoft.authorization/roleassignments"] = self._assignments
        store.guards.append(self._guard)
        store.arm.route("GET", "/resourceGroups/{}/providers/Microsoft.Authorization/roleDefinitions/{}", _definition)

    def reset(self) -> None:
        self.may_assign = True
        self.writes.clear()
        self.operator_roles.clear()
        self.limited.clear()
        self.store.arm.login.operator_secrets = {self.store.arm.login.secret}

    def sign_in(self, client_id: str, issuer: str, account: str, audience: str = "openshift") -> str:
        """A workload's token exchange. It returns the principal."""
        found = [
            each
            for each in self.store.below("/subscriptions", IDENTITIES)
            if each["properties"]["clientId"] == client_id
        ]
        if not found:
            raise ArmError(401, "unauthorized_client", f"AADSTS700016: Application '{client_id}' was not found.")
        wanted = {"issuer": issuer, "subject": f"system:serviceaccount:{account}", "audiences": [audience]}
        if not any(wanted.items() <= each.items() for each in self._working(found[0]["id"], CREDENTIALS)):
            raise ArmError(401, "invalid_client", "AADSTS70021: No matching federated identity record found.")
        return str(found[0]["properties"]["principalId"])

    def spread(self, path: str) -> None:
        self.works_from[path.lower()] = self.store.context.now() + SECONDS_TO_SPREAD

    def authorize(self, principal: str, path: str, verb: str) -> None:
        """`verb` is `read`, `write`, `delete` or `join/action`."""
        parts = path.split("/")
        kind = "/".join([parts[6], *parts[7::2]]) if len(parts) > 7 else "Microsoft.Resources/resourceGroups"
        action = f"{kind}/{verb}".lower()

        def covers(patterns: list[str]) -> bool:
            return any(fnmatchcase(action, pattern.lower()) for pattern in patterns)

        if not any(covers(role["actions"]) and not covers(role["notActions"]) for role in self._held(principal, path)):
            raise forbidden(principal, path)

    def _held(self, principal: str, path: str) -> list[Json]:
        if principal == OPERATOR_CLIENT_ID:
            place = f"{path.lower()}/"
            roles = [role for scope, role in self.operator_roles.items() if place.startswith(f"{scope.lower()}/")]
        else:
            roles = self.roles(principal, path)
        return [_PERMISSIONS.get(role, _NARROW) for role in roles]

    def roles(self, principal: str, path: str) -> list[str]:
        """Those that work there by now."""
        own = (each for each in self._working(group_of(path), ROLES) if each["principalId"] == principal)
        return [each["roleDefinitionId"].rpartition("/")[2] for each in own if _covers(each["scope"], path)]

    def _assignments(self, path: str) -> Response:
        """Those at, above and below a scope."""
        scope, wanted = _scope_of(path), request.args.get("$filter", "")
        found = [
            each
            for each in self.store.below("/subscriptions", ROLES)
            if _covers(each["properties"]["scope"], scope)
            or (wanted != "atScope()" and _covers(scope, each["properties"]["scope"]))
        ]
        if wanted.startswith("principalId"):
            found = [each for each in found if f"'{each['properties']['principalId']}'" in wanted]
        return page(found)

    def _limit(self, path: str) -> list[str] | None:
        return next((actions for scope, actions in self.limited.items() if _covers(scope, path)), None)

    def _working(self, path: str, kind: str) -> list[Json]:
        now, found = self.store.context.now(), self.store.below(path, kind)
        return [each["properties"] for each in found if self.works_from.get(each["id"].lower(), 0) <= now]

    def _guard(self, path: str) -> None:
        if self.store.arm.login.caller() == OPERATOR_CLIENT_ID:
            self.authorize(OPERATOR_CLIENT_ID, path, {"GET": "read", "PUT": "write"}.get(request.method, "delete"))
        elif request.method != "GET" and self._limit(path) is not None:
            raise forbidden(CLIENT_ID, path)
        elif request.method == "PUT" and "/virtualnetworkpeerings/" in path.lower():
            remote = request.get_json()["properties"]["remoteVirtualNetwork"]["id"]
            if self._limit(remote) == []:
                raise ArmError(403, "LinkedAuthorizationFailed", f"The client may not peer with '{remote}'.")

    def _permissions(self, path: str) -> Response:
        if self.store.arm.login.caller() == OPERATOR_CLIENT_ID:
            return page(self._held(OPERATOR_CLIENT_ID, path))
        if (actions := self._limit(path)) is not None:
            return page([{"actions": ["*/read", *actions], "notActions": []}])
        administrator = {"actions": ["*/read", "Microsoft.Authorization/*"], "notActions": []}
        return page([_PERMISSIONS[CONTRIBUTOR], *([administrator] if self.may_assign else [])])


def _covers(scope: str, path: str) -> bool:
    return f"{path}/".lower().startswith(f"{scope}/".lower())


def _scope_of(path: str) -> str:
    return path[: path.lower().rindex("/providers/microsoft.authorization/")]


def _definition(_group: str, role: str) -> Response:
    return reply({"name": role, "properties": {"permissions": [_PERMISSIONS.get(role, _NARROW)]}})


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
        self.directory.spread(path)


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
        if not self.store.get(scope := _scope_of(path)):
            raise ArmError(404, "ResourceNotFound", f"The Resource '{scope}' was not found.")
        for other in self.store.below(f"{scope}/providers/Microsoft.Authorization", ROLES):
            if other["id"].lower() == path.lower() and grant(other) != grant(body):
                raise ArmError(
                    400,
                    "RoleAssignmentUpdateNotPermitted",
                    "Tenant ID, application ID, principal ID, and scope are not allowed to be updated.",
                )
            if other["id"].lower() != path.lower() and grant(other) == grant(body):
                raise ArmError(409, "RoleAssignmentExists", "The role assignment already exists.")
        properties["scope"] = scope
        self.directory.spread(path)
