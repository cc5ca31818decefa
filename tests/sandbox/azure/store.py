"""Resource Manager's own part for any resource: groups, whole-body PUTs, ETags, lists and long operations."""

from __future__ import annotations

import json
import re
import uuid
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

from flask import Response, request

from .. import Json
from ..web import reply
from .arm import REGION, Arm, ArmError, page

SECONDS_PER_OPERATION = 3
# For how long Resource Manager tries again to delete what a group holds. In Azure that can be hours.
SECONDS_TO_GIVE_UP = 10
GROUP = "resourcegroups"
_ROLES = "/providers/microsoft.authorization/roleassignments"
_LOCKS = "/providers/Microsoft.Authorization/locks"


def kind_of(path: str) -> str:
    """As in `virtualnetworks/subnets`, for a resource or for a collection."""
    if _ROLES in path.lower():
        return "roleassignments"
    return "/".join(path.lower().split("/")[7::2]) or GROUP


def group_of(path: str) -> str:
    return "/".join(path.split("/")[:5])


def parent_of(path: str) -> str:
    return path.rsplit("/", 2)[0] if path.count("/") > 8 else group_of(path)


class Kind:
    """A resource provider's rules for one type. Each may raise the provider's refusal."""

    slow = True
    deletes_at_once = False
    # The header that names a long operation, if one does.
    follow_by: str | None = "Azure-AsyncOperation"

    def __init__(self, store: Store) -> None:
        self.store = store

    def admit(self, path: str) -> None:
        """Before any write."""

    def accept(self, path: str, body: Json) -> None:
        """Before a PUT is stored. It may fill the body in."""

    def complete(self, path: str) -> None:
        """When a PUT's operation ends."""

    def release(self, path: str) -> None:
        """Before a DELETE is accepted."""

    def outlives(self, path: str) -> None:
        """Before it goes with its resource group. It raises if something in another group holds it."""

    def show(self, resource: Json) -> None:
        """Add what a GET derives from other resources."""


@dataclass
class Operation:
    path: str
    due: float
    end: Callable[[], None]
    status: str = "InProgress"
    error: ArmError | None = None


class Store:
    def __init__(self, arm: Arm) -> None:
        self.arm, self.context = arm, arm.context
        self.items: dict[str, Json] = {}
        self.kinds: dict[str, Kind] = {}
        self.operations: dict[str, Operation] = {}
        # Addresses that are no resource, by their ending.
        self.queries: dict[str, Callable[[str], Response]] = {
            "/resources": self._contents,
            _LOCKS.lower(): self._list_locks,
        }
        # Each may refuse a request for its path.
        self.guards: list[Callable[[str], None]] = []
        # The scopes that have a CanNotDelete lock.
        self.locks: set[str] = set()
        arm.fallback = self._handle
        self.context.repeat(self.tick, 0.03)

    def get(self, path: str) -> Json:
        """Empty when it does not exist."""
        found = deepcopy(self.items.get(path.lower(), {}))
        if found:
            self._rules(path).show(found)
        return found

    def below(self, path: str, kind: str) -> list[Json]:
        prefix = f"{path.lower()}/"
        return [self.get(key) for key in list(self.items) if key.startswith(prefix) and kind_of(key) == kind]

    def busy(self, path: str) -> bool:
        """Whether an operation runs on it, or on something in it."""
        running = (each.path.lower() for each in self.operations.values() if each.status == "InProgress")
        return any(f"{other}/".startswith(f"{path.lower()}/") for other in running)

    def seed(self, path: str, body: Json) -> None:
        """A PUT that is done at once."""
        with self.context.lock:
            if operation := self.put(path, body):
                self._end(self.operations[operation])

    def put(self, path: str, body: Json) -> str | None:
        rules, old, body = self._rules(path), self.items.get(path.lower()), deepcopy(body)
        self._require_parents(path)
        if self.items.get(group_of(path).lower(), {}).get("properties", {}).get("provisioningState") == "Deleting":
            raise ArmError(409, "ResourceGroupBeingDeleted", "The resource group is in deprovisioning state.")
        body.setdefault("properties", {})
        rules.admit(path)
        rules.accept(path, body)
        self.keep(
            path, body, ("Updating" if rules.slow else "Succeeded") if rules.slow or kind_of(path) == GROUP else None
        )

        def end() -> None:
            try:
                rules.complete(path)
            except ArmError:
                self.remove(path)
                self.items |= {path.lower(): old} if old else {}
                raise
            if found := self.items.get(path.lower()):
                found["properties"]["provisioningState"] = "Succeeded"

        return self._begin(path, end) if rules.slow else None

    def keep(self, path: str, body: Json, state: str | None = "Succeeded") -> None:
        own = self.items.get(path.lower(), {}).get("id") or re.sub("(?i)/resourcegroups/", "/resourceGroups/", path)
        properties = body["properties"] | ({"provisioningState": state} if state else {})
        self.items[path.lower()] = body | {"id": own, "name": own.rpartition("/")[2], "properties": properties}
        if "/microsoft.network/" in path.lower() and _ROLES not in path.lower():
            for changed in {path.lower(), parent_of(path).lower()} - {group_of(path).lower()}:
                self.items[changed]["etag"] = f'W/"{uuid.uuid4()}"'

    def delete(self, path: str) -> str | None:
        if not (found := self.items.get(path.lower())):
            return None
        if locked := self._locked(path):
            message = f"The scope '{path}' cannot perform delete operation because following scope(s) are locked:"
            raise ArmError(409, "ScopeLocked", f"{message} '{locked[0]}'. Please remove the lock and try again.")
        rules = self._rules(path)
        rules.admit(path)
        rules.release(path)
        if rules.deletes_at_once or (not rules.slow and kind_of(path) != GROUP):
            self.remove(path)
            return None
        found["properties"]["provisioningState"] = "Deleting"
        if kind_of(path) == GROUP:
            return self._begin(path, lambda: self._empty(path), SECONDS_TO_GIVE_UP if self._blockers(path) else 0)
        return self._begin(path, lambda: self.remove(path))

    def remove(self, path: str) -> None:
        for key in [key for key in self.items if f"{key}/".startswith(f"{path.lower()}/")]:
            del self.items[key]

    def tick(self) -> None:
        with self.context.lock:
            for operation in list(self.operations.values()):
                if operation.status == "InProgress" and operation.due <= self.context.now():
                    self._end(operation)

    def _rules(self, path: str) -> Kind:
        if kind_of(path) not in self.kinds:
            raise ArmError(404, "InvalidResourceType", f"The sandbox does not simulate {kind_of(path)}.")
        return self.kinds[kind_of(path)]

    def _locked(self, path: str) -> list[str]:
        """The locks above it and within it."""
        own = f"{path.lower()}/"
        return sorted(each for each in self.locks if own.startswith(f"{each.lower()}/") or each.lower().startswith(own))

    def _list_locks(self, path: str) -> Response:
        body = {"name": "keep", "properties": {"level": "CanNotDelete"}}
        return page([{"id": f"{scope}{_LOCKS}/keep", **body} for scope in self._locked(group_of(path))])

    def _held(self, group: str) -> list[Json]:
        prefix = f"{group.lower()}/"
        return [each for key, each in self.items.items() if key.startswith(prefix) and "location" in each]

    def _blockers(self, group: str) -> dict[str, ArmError]:
        found = {}
        for resource in self._held(group):
            try:
                self._rules(resource["id"]).outlives(resource["id"])
            except ArmError as error:
                found[resource["id"]] = error
        return found

    def _empty(self, group: str) -> None:
        """All that can go does. If anything stays, so does the group."""
        if not (blockers := self._blockers(group)):
            self.remove(group)
            return
        for resource in self._held(group):
            if not any(f"{resource['id']}/".startswith(f"{kept}/") for kept in blockers):
                self.remove(resource["id"])
        self.items[group.lower()]["properties"]["provisioningState"] = "Succeeded"
        raise ArmError(
            409,
            "ResourceGroupDeletionBlocked",
            f"Deletion of resource group '{group.rpartition('/')[2]}' failed as resources could not be deleted.",
            details=[{"target": path, "message": json.dumps(error.body)} for path, error in blockers.items()],
        )

    def _begin(self, path: str, end: Callable[[], None], longer: float = 0) -> str:
        name = str(uuid.uuid4())
        self.operations[name] = Operation(path, self.context.now() + SECONDS_PER_OPERATION + longer, end)
        return name

    def _end(self, operation: Operation) -> None:
        try:
            operation.end()
            operation.status = "Succeeded"
        except ArmError as error:
            operation.status, operation.error = "Failed", error

    def _require_parents(self, path: str) -> None:
        if path.count("/") > 4 and group_of(path).lower() not in self.items:
            raise ArmError(404, "ResourceGroupNotFound", f"Resource group '{path.split('/')[4]}' could not be found.")
        if path.count("/") > 8 and "/".join(path.lower().split("/")[:9]) not in self.items:
            raise ArmError(404, "ParentResourceNotFound", f"Parent resource '{path.split('/')[8]}' not found.")

    def _handle(self, path: str) -> Response:
        if match := re.search(r"/(operations|operationresults)/([^/]+)$", path):
            return self._operation(self.operations[match[2]], by_location=match[1] != "operations")
        for guard in self.guards:
            guard(path)
        if query := next((query for end, query in self.queries.items() if path.lower().endswith(end)), None):
            self._require_parents(path if "/resourcegroups/" in path.lower() else "")
            return query(path)
        if request.method == "GET":
            return self._read(path)
        old = self.get(path)
        if request.headers.get("If-Match", old.get("etag")) != old.get("etag"):
            raise ArmError(412, "PreconditionFailed", "Precondition failed.")
        if request.method == "PUT":
            _refuse_snake_case(request.get_json())
            operation = self.put(path, request.get_json())
            if operation and self._rules(path).follow_by == "Location":
                return reply(None, 202, self._headers(path, operation))
            return reply(self.get(path), 200 if old else 201, self._headers(path, operation))
        self._require_parents(path)
        if not old and kind_of(path) == GROUP:
            self._require_parents(f"{path}/")
        operation = self.delete(path)
        return reply(
            None if operation else old or None,
            202 if operation else 200 if old else 204,
            self._headers(path, operation),
        )

    def _read(self, path: str) -> Response:
        parts = path.split("/")
        if parts[3:] == ["resourcegroups"]:
            return page(self.below("/".join(parts[:3]), GROUP))
        if parts[3] == "providers":
            return page(self.below("/".join(parts[:3]), parts[5].lower()))
        self._require_parents(f"{path}/" if len(parts) == 5 else path)
        if len(parts) % 2 == 0:
            return page(self.below(path, kind_of(path)))
        if not (found := self.get(path)):
            raise ArmError(404, "ResourceNotFound", f"The Resource '{'/'.join(parts[6:])}' was not found.")
        return reply(found)

    def _contents(self, path: str) -> Response:
        held = self._held(group_of(path))
        return page([{key: each.get(key) for key in ("id", "name", "location", "tags", "managedBy")} for each in held])

    def _headers(self, path: str, operation: str | None) -> dict[str, str]:
        if not operation or not self._rules(path).follow_by:
            return {}
        base = f"{self.arm.url}/subscriptions/{path.split('/')[2]}"
        if kind_of(path) == GROUP or self._rules(path).follow_by == "Location":
            return {"Location": f"{base}/operationresults/{operation}?api-version=2022-09-01"}
        status = f"{base}/providers/Microsoft.Network/locations/{REGION}/operations/{operation}"
        return {"Azure-AsyncOperation": f"{status}?api-version=2024-05-01"}

    def _operation(self, operation: Operation, *, by_location: bool) -> Response:
        if by_location and operation.error:
            raise operation.error
        if by_location:
            return reply(None, 202 if operation.status == "InProgress" else 200)
        return reply({"status": operation.status, **(operation.error.body if operation.error else {})})


class Quick(Kind):
    slow = False


def _refuse_snake_case(value: object) -> None:
    """An SDK sends a dictionary as it is, and Azure knows none of its Python names."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if "_" in str(key):
            raise ArmError(400, "InvalidRequestContent", f"Could not find member '{key}'.")
        if key != "tags":
            _refuse_snake_case(item)
