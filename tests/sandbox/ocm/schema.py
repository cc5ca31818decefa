"""OCM traffic, held against upstream's OpenAPI."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from jsonschema import Draft4Validator

from .. import Json
from .releases import ROOT


def _fields(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _json(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


# What the copy of the spec is too old or too short for, with the types that rosa's SDK gives it.
_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
_AWS = _fields(sts=_fields(role_arn=_TEXT, external_id=_TEXT), tags={"additionalProperties": _TEXT})
_TYPES = {"type": "array", "items": {"$ref": "#/components/schemas/MachineType"}}
_INQUIRY = {
    "parameters": [{"name": "page"}, {"name": "size"}, {"name": "order"}],
    "requestBody": _json(
        _fields(aws=_AWS, region=_fields(id=_TEXT), availability_zones={"type": "array", "items": _TEXT})
    ),
    "responses": {
        "200": _json(_fields(kind=_TEXT, page=_NUMBER, size=_NUMBER, total=_NUMBER, items=_TYPES)),
        "default": _json({"$ref": "#/components/schemas/Error"}),
    },
}


class OcmSchema:
    def __init__(self, upstream: Path) -> None:
        spec = json.loads((upstream / "ocm" / "clusters_mgmt-v1.openapi.json").read_bytes())
        self._components, schemas = spec["components"], spec["components"]["schemas"]
        # The spec's known errors.
        schemas["Error"]["properties"] |= {"id": {"type": "string"}, "details": {}, "operation_id": {"type": "string"}}
        schemas["AWSNodePool"]["properties"]["spot_market_options"] = _fields(max_price=_TEXT)
        schemas["Cluster"]["properties"]["aws"] = _AWS
        spec["paths"][f"{ROOT}/aws_inquiries/machine_types"] = {"post": _INQUIRY}
        # It allows any field, so a misspelt one would pass.
        for schema in schemas.values():
            if "properties" in schema:
                schema["additionalProperties"] = False
        self._paths = {re.sub(r"\{\w+\}", "[^/]+", path): operations for path, operations in spec["paths"].items()}

    def __call__(self, exchange: Json, answer: Any) -> list[str]:
        method, path, status = exchange["method"], exchange["path"], exchange["status"]
        if not path.startswith(ROOT):
            return []
        matching = (each.get(method.lower()) for pattern, each in self._paths.items() if re.fullmatch(pattern, path))
        operation = next(matching, None)
        response = operation and operation["responses"].get("default" if status >= 400 else str(status))
        if not operation or not response:
            faults = ["there is no such operation or status"]
        else:
            known = {"dryRun", *(each["name"] for each in operation.get("parameters", []))}
            faults = [f"unknown parameter {name}" for name in exchange["query"].keys() - known]
            faults += self._faults(exchange["body"], operation.get("requestBody", {})) + self._faults(answer, response)
        return [f"{method} {path} ({status}) breaks upstream's schema: {fault}" for fault in faults]

    def _faults(self, document: Any, holder: Json) -> list[str]:
        if "content" not in holder:
            return []
        validator = Draft4Validator({**holder["content"]["application/json"]["schema"], "components": self._components})
        return [f"{error.json_path}: {error.message}" for error in validator.iter_errors(document)]
