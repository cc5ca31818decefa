"""OpenShift's kinds: upstream's definitions where UPSTREAM_DATA has them, and otherwise ones that accept anything."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import yaml

from .. import Json
from ..kubernetes.api import Api, eventually

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

_KINDS = {
    "infrastructures.config.openshift.io": ("Infrastructure", "Cluster"),
    "clusterversions.config.openshift.io": ("ClusterVersion", "Cluster"),
    "clusteroperators.config.openshift.io": ("ClusterOperator", "Cluster"),
    "ingresscontrollers.operator.openshift.io": ("IngressController", "Namespaced"),
    "dnses.operator.openshift.io": ("DNS", "Cluster"),
    "configs.imageregistry.operator.openshift.io": ("Config", "Cluster"),
    "machineconfigs.machineconfiguration.openshift.io": ("MachineConfig", "Cluster"),
    "hostedclusters.hypershift.openshift.io": ("HostedCluster", "Namespaced"),
    "nodepools.hypershift.openshift.io": ("NodePool", "Namespaced"),
    "azureprivatelinkservices.hypershift.openshift.io": ("AzurePrivateLinkService", "Namespaced"),
}
_VERSIONS = {"hypershift.openshift.io": "v1beta1"}


def install(api: Api, names: Iterable[str], upstream: Path | None) -> None:
    paths = []
    for name in names:
        api.request("POST", CRDS, _definition(name, upstream))
        plural, _, group = name.partition(".")
        paths.append(f"/apis/{group}/{_VERSIONS.get(group, 'v1')}/{plural}")
    eventually(lambda: all(map(api.get, paths)), "the CRDs to be served")


def _definition(name: str, upstream: Path | None) -> Json:
    plural, _, group = name.partition(".")
    pattern = f"hypershift/crds/{plural}[-.]*" if group in _VERSIONS else f"openshift/crds/{name}.yaml"
    if upstream and (path := next(upstream.glob(pattern), None)):
        return dict(yaml.load(path.read_bytes(), yaml.CSafeLoader))
    kind, scope = _KINDS[name]
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {
        "name": _VERSIONS.get(group, "v1"),
        "served": True,
        "storage": True,
        "schema": schema,
        "subresources": {"status": {}},
    }
    return {
        "metadata": {"name": name},
        "spec": {"group": group, "scope": scope, "names": {"plural": plural, "kind": kind}, "versions": [version]},
    }
