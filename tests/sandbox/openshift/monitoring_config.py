"""How the monitoring operator reads its two ConfigMaps, and its admission webhook."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from flask import Response, request

from .. import Json
from ..context import Context
from ..kubernetes.api import Api
from ..kubernetes.control_plane import encoded
from ..web import Service, reply
from .identity import CONFIG

PLATFORM, USER = "cluster-monitoring-config", "user-workload-monitoring-config"
NAMESPACES = {PLATFORM: "openshift-monitoring", USER: "openshift-user-workload-monitoring"}
WEBHOOK = "monitoringconfigmaps.openshift.io"


class Invalid(Exception):
    pass


class _Go(yaml.CSafeLoader):
    """Go's reader is a port of libyaml, and so takes the same tabs. To it, dates and `12:30` are text."""

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        kind = node.tag.rpartition(":")[2]
        if kind == "timestamp" or (kind in ("int", "float") and ":" in node.value):
            return node.value
        return super().construct_object(node, deep)


class _Strict(_Go):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        self.flatten_mapping(node)
        keys = [key.value for key, _ in node.value]
        for key in keys:
            if keys.count(key) > 1:
                raise Invalid(f'key "{key}" already set in map')
        return super().construct_mapping(node, deep)


def minor_version(api: Api) -> int:
    return int(api.get(f"{CONFIG}/clusterversions/version")["status"]["desired"]["version"].split(".")[1])


def parse(config_map: Json, minor: int, upstream: Path | None) -> Json:
    """Unknown keys can be told only with upstream's table."""
    name, data = config_map.get("metadata", {}).get("name"), config_map.get("data", {})
    if name == PLATFORM and "config.yaml" not in data:
        raise Invalid('"config.yaml" key not found in the configmap')
    try:
        config = next(yaml.load_all(data.get("config.yaml", ""), _Strict if minor >= 18 else _Go), None) or {}
    except yaml.YAMLError as error:
        raise Invalid(f"error converting YAML to JSON: {error}") from None
    if not isinstance(config, dict):
        raise Invalid("cannot unmarshal into Go value of type manifests.Config")
    _require_types(config, minor)
    if upstream and config and minor >= 18:
        known = _table(upstream)[f"4.{minor}"][name]["fields"]
        unknown = [key for key in config if key not in known]
        unknown += [
            f"{key}.{each}" for key in known if known[key] for each in config.get(key) or {} if each not in known[key]
        ]
        if unknown:
            raise Invalid(f'error unmarshaling: unknown field "{unknown[0]}"')
    return config


def _require_types(config: Json, minor: int) -> None:
    """Of a few fields. Before 4.19 a number or a boolean is taken for its text."""
    parts = [part for part in config.values() if isinstance(part, dict)]
    switches = [config.get("enableUserWorkload"), *(part.get("enabled") for part in parts)]
    if not all(isinstance(each, bool | None) for each in switches):
        raise Invalid("error unmarshaling: json: cannot unmarshal a value into Go struct field of type bool")
    texts = [part.get(field) for part in parts for field in ("retention", "logLevel")]
    texts += [value for part in parts for value in (part.get("externalLabels") or {}).values()]
    if minor >= 19 and not all(isinstance(each, str | None) for each in texts):
        raise Invalid("error unmarshaling: json: cannot unmarshal a value into Go struct field of type string")


@cache
def _table(upstream: Path) -> Json:
    return dict(json.loads((upstream / "openshift" / "monitoring-placement-keys.json").read_bytes())["versions"])


class Webhook(Service):
    """A fault in `faults` is the webhook being down, and the API server then lets everything through."""

    def __init__(self, context: Context, api: Api, cluster: str) -> None:
        super().__init__(context, f"{cluster}-webhook")
        self._api = api
        self.app.post("/")(self._review)
        namespaces = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": list(NAMESPACES.values())}
        skipped = {"key": f"{WEBHOOK}/skip-validate-webhook", "operator": "NotIn", "values": ["true"]}
        rule = {
            "apiGroups": [""],
            "apiVersions": ["v1"],
            "operations": ["CREATE", "UPDATE"],
            "resources": ["configmaps"],
        }
        hook = {
            "name": WEBHOOK,
            "clientConfig": {"url": f"{self.url}/", "caBundle": encoded(context.authority.certificate)},
            "rules": [rule],
            "namespaceSelector": {"matchExpressions": [namespaces]},
            "objectSelector": {"matchExpressions": [skipped]},
            "matchConditions": [{"name": "ours", "expression": f"request.name in {list(NAMESPACES)}"}],
            "failurePolicy": "Ignore",
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }
        collection = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
        api.create(collection, {"metadata": {"name": WEBHOOK}, "webhooks": [hook]})

    def _review(self) -> Response:
        review = request.get_json()
        answer = {"uid": review["request"]["uid"], "allowed": True}
        try:
            if (minor := minor_version(self._api)) >= 18:
                parse(review["request"]["object"], minor, self.context.upstream)
        except Invalid as error:
            answer |= {"allowed": False, "status": {"message": f'failed to parse data at key "config.yaml": {error}'}}
        return reply({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": answer})
