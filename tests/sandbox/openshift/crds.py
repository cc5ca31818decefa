"""OpenShift's kinds: upstream's definitions where UPSTREAM_DATA has them, and otherwise ones that accept anything."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import yaml

from .. import Json
from ..kubernetes.api import Api, eventually

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

_KINDS = {
    "infrastructures.config.openshift.io": ("Infrastructure", "Cluster"),
    "clusterversions.config.openshift.io": ("ClusterVersion", "Cluster"),
    "clusteroperators.config.openshift.io": ("ClusterOperator", "Cluster"),
    "networks.config.openshift.io": ("Network", "Cluster"),
    "ingresscontrollers.operator.openshift.io": ("IngressController", "Namespaced"),
    "dnses.operator.openshift.io": ("DNS", "Cluster"),
    "configs.imageregistry.operator.openshift.io": ("Config", "Cluster"),
    "machineconfigs.machineconfiguration.openshift.io": ("MachineConfig", "Cluster"),
    "hostedclusters.hypershift.openshift.io": ("HostedCluster", "Namespaced"),
    "nodepools.hypershift.openshift.io": ("NodePool", "Namespaced"),
    "azureprivatelinkservices.hypershift.openshift.io": ("AzurePrivateLinkService", "Namespaced"),
    "kataconfigs.kataconfiguration.openshift.io": ("KataConfig", "Cluster"),
    "subscriptions.operators.coreos.com": ("Subscription", "Namespaced"),
    "operatorgroups.operators.coreos.com": ("OperatorGroup", "Namespaced"),
    "clusterserviceversions.operators.coreos.com": ("ClusterServiceVersion", "Namespaced"),
    "catalogsources.operators.coreos.com": ("CatalogSource", "Namespaced"),
}
_VERSIONS = {"hypershift.openshift.io": "v1beta1", "operators.coreos.com": "v1alpha1"}
_FILES = {"hypershift.openshift.io": "hypershift/crds/{}[-.]*", "kataconfiguration.openshift.io": "aro/{}.crd.yaml"}


def _version(name: str) -> str:
    return "v1" if name.startswith("operatorgroups.") else _VERSIONS.get(name.partition(".")[2], "v1")


def install(api: Api, names: Iterable[str], upstream: Path | None) -> None:
    paths = []
    for name in names:
        api.request("POST", CRDS, _definition(name, upstream))
        plural, _, group = name.partition(".")
        paths.append(f"/apis/{group}/{_version(name)}/{plural}")
    eventually(lambda: all(map(api.get, paths)), "the CRDs to be served")


@cache
def _definition(name: str, upstream: Path | None) -> Json:
    plural, _, group = name.partition(".")
    pattern = _FILES.get(group, f"openshift/crds/{name}.yaml").format(plural)
    if upstream and (path := next(upstream.glob(pattern), None)):
        return dict(yaml.load(path.read_bytes(), yaml.CSafeLoader))
    kind, scope = _KINDS[name]
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {
        "name": _version(name),
        "served": True,
        "storage": True,
        "schema": schema,
        "subresources": {"status": {}},
    }
    return {
        "metadata": {"name": name},
        "spec": {"group": group, "scope": scope, "names": {"plural": plural, "kind": kind}, "versions": [version]},
    }
