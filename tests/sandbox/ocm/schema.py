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

_FLAG = {"type": "boolean"}
_OBJECT = {"kind": _TEXT, "id": _TEXT, "href": _TEXT}
_USER = _fields(kind=_TEXT, id=_TEXT, username=_TEXT, password=_TEXT, hashed_password=_TEXT)
_HTPASSWD = _fields(users=_fields(items={"type": "array", "items": _USER}))
_BREAK_GLASS = dict.fromkeys(("username", "expiration_timestamp", "status", "kubeconfig"), _TEXT)
_REASON = dict.fromkeys(("summary", "details", "detection_type"), _TEXT)
# The collections of a cluster, each with the type of its items.
_COLLECTIONS = {
    "limited_support_reasons": _fields(**_OBJECT, **_REASON, override=_fields(enabled=_FLAG)),
    "break_glass_credentials": _fields(**_OBJECT, **_BREAK_GLASS),
    "identity_providers": _fields(**_OBJECT, type=_TEXT, name=_TEXT, mapping_method=_TEXT, htpasswd=_HTPASSWD),
    "identity_providers/{id}/htpasswd_users": _USER,
    "groups/{id}/users": _fields(**_OBJECT),
}


def _collection_paths(path: str, item: Json) -> Json:
    def operation(status: str, answer: Json, **more: object) -> Json:
        return {"responses": {status: answer, "default": _json({"$ref": "#/components/schemas/Error"})}, **more}

    page = _fields(kind=_TEXT, page=_NUMBER, size=_NUMBER, total=_NUMBER, items={"type": "array", "items": item})
    paging = [{"name": name} for name in ("page", "size", "search")]
    return {
        path: {
            "get": operation("200", _json(page), parameters=paging),
            "post": operation("201", _json(item), requestBody=_json(item)),
        },
        f"{path}/{{item}}": {
            "get": operation("200", _json(item)),
            "patch": operation("200", _json(item), requestBody=_json(item)),
            "delete": operation("204", {}),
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
        schemas["Cluster"]["properties"] |= {"external_auth_config": _fields(enabled=_FLAG), "properties": {}}
        for name, item in _COLLECTIONS.items():
            spec["paths"] |= _collection_paths(f"{ROOT}/clusters/{{cluster_id}}/{name}", item)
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
        if not operation or response is None:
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
