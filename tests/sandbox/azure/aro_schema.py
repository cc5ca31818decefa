"""ARO HCP traffic, held against upstream's OpenAPI."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from jsonschema import Draft4Validator
from referencing import Registry
from referencing.jsonschema import DRAFT4

from .. import Json
from .aro_rules import merged

_TYPES = "common-types/types.json"


def _lacks_read_only(error: Any) -> bool:
    missing = error.message.split("'")[1] if error.validator == "required" else ""
    return bool(error.schema.get("properties", {}).get(missing, {}).get("readOnly"))


class AroSchema:
    def __init__(self, upstream: Path) -> None:
        def load(name: str) -> Json:
            return dict(json.loads((upstream / "aro" / name).read_bytes()))

        spec = merged(load("openapi-2026-09-01-preview.json"), load("to-2026-10-01.merge-patch.json"))
        # The spec's known errors. It lacks the one condition that the backend writes, and the body of a PATCH's 202.
        spec["definitions"]["ConditionType"]["enum"].append("RequirementsValid")
        for operations in spec["paths"].values():
            if patch := operations.get("patch"):
                patch["responses"]["202"] = patch["responses"]["200"]
        documents = {"spec.json": spec, **{name: load(name) for name in (_TYPES, "common-types/managedidentity.json")}}
        self._registry = Registry[Any]().with_resources(
            (f"file:///{name}", DRAFT4.create_resource(document)) for name, document in documents.items()
        )
        self._paths = {re.sub(r"\{\w+\}", "[^/]+", path): operations for path, operations in spec["paths"].items()}

    def __call__(self, exchange: Json, answer: Any) -> list[str]:
        method, path, status = exchange["method"], exchange["path"], exchange["status"]
        # Resource Manager itself answers for the provider's registration.
        if not re.search(r"microsoft.redhatopenshift/(?!register$)", path.lower()):
            return []
        if status >= 400:
            faults = self.faults(answer, f"./{_TYPES}#/definitions/ErrorResponse") if answer else []
        elif "/hcpOperation" in path:
            # The spec leaves out the routes that follow an operation.
            faults = self.faults(answer, f"./{_TYPES}#/definitions/OperationStatusResult") if "Statuses" in path else []
        else:
            faults = self._operation_faults(method.lower(), path, exchange["body"], str(status), answer)
        return [f"{method} {path} ({status}) breaks upstream's schema: {fault}" for fault in faults]

    def faults(self, document: Any, reference: str, *, is_request: bool = False) -> list[str]:
        """A request has no field that only the service writes, and nor has a cluster that was only just accepted."""
        target = reference.removeprefix("./") if reference.startswith("./") else f"spec.json{reference}"
        validator = Draft4Validator({"$ref": f"file:///{target}"}, registry=self._registry)
        is_early = is_request or '"provisioningState": "Accepted"' in json.dumps(document)
        errors = (each for each in validator.iter_errors(document) if not (is_early and _lacks_read_only(each)))
        return [f"{error.json_path}: {error.message}" for error in errors]

    def _operation_faults(self, method: str, path: str, body: Any, status: str, answer: Any) -> list[str]:
        matching = (each for pattern, each in self._paths.items() if re.fullmatch(pattern, path, re.IGNORECASE))
        operation = next((each.get(method) for each in matching), None)
        if not operation or status not in operation["responses"]:
            return ["there is no such operation or status"]
        faults = []
        for parameter in operation["parameters"]:
            if parameter.get("in") == "body":
                # In a merge patch null removes a field, which the schema has no way to say.
                faults += self.faults(
                    merged({}, body) if method == "patch" else body, parameter["schema"]["$ref"], is_request=True
                )
        if schema := operation["responses"][status].get("schema"):
            faults += self.faults(answer, schema["$ref"])
        return faults
