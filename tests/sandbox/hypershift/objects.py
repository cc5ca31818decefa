"""Small edits to HyperShift's objects."""

from __future__ import annotations

from .. import Json
from ..kubernetes.api import Api, timestamp

API = "/apis/hypershift.openshift.io/v1beta1"
# A condition's status, reason and message.
State = tuple[str, str, str]


def path_of(found: Json) -> str:
    return f"{API}/namespaces/{found['metadata']['namespace']}/{found['kind'].lower()}s/{found['metadata']['name']}"


def condition(found: Json, kind: str) -> Json:
    return next((each for each in found.get("status", {}).get("conditions", []) if each["type"] == kind), {})


def report(api: Api, found: Json, conditions: dict[str, State], **fields: object) -> bool:
    """Set conditions and other fields. True if that changed anything."""
    status = found.get("status", {})
    generation, compared = found["metadata"]["generation"], ("status", "reason", "message", "observedGeneration")
    common = {"lastTransitionTime": timestamp(), "observedGeneration": generation}
    new = {
        kind: {"type": kind, "status": state, "reason": reason, "message": message, **common}
        for kind, (state, reason, message) in conditions.items()
        if tuple(map(condition(found, kind).get, compared)) != (state, reason, message, generation)
    }
    if not new and all(status.get(key) == value for key, value in fields.items()):
        return False
    merged = list(({each["type"]: each for each in status.get("conditions", [])} | new).values())
    # A merge patch would drop the nulls that the API requires.
    whole = found | {"status": status | {"conditions": merged, **fields}}
    found.update(api.request("PUT", f"{path_of(found)}/status", whole, ignore=(404, 409)))
    return True


def hold(api: Api, found: Json, finalizer: str, held: bool = True) -> bool:
    """Add or remove a finalizer. True if there was something to do."""
    metadata = found["metadata"]
    others = [each for each in metadata.get("finalizers", []) if each != finalizer]
    if (finalizer in metadata.get("finalizers", [])) == held:
        return False
    patch = {"resourceVersion": metadata["resourceVersion"], "finalizers": others + [finalizer] * held}
    found.update(api.patch(path_of(found), {"metadata": patch}))
    return True
