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
    "machineconfigpools.machineconfiguration.openshift.io": ("MachineConfigPool", "Cluster"),
    "machines.machine.openshift.io": ("Machine", "Namespaced"),
    "machinesets.machine.openshift.io": ("MachineSet", "Namespaced"),
    "baremetalhosts.metal3.io": ("BareMetalHost", "Namespaced"),
    "etcds.operator.openshift.io": ("Etcd", "Cluster"),
    "authentications.config.openshift.io": ("Authentication", "Cluster"),
    "featuregates.config.openshift.io": ("FeatureGate", "Cluster"),
    "apirequestcounts.apiserver.openshift.io": ("APIRequestCount", "Cluster"),
    "routes.route.openshift.io": ("Route", "Namespaced"),
    "managedclusters.cluster.open-cluster-management.io": ("ManagedCluster", "Cluster"),
    "managedclusteraddons.addon.open-cluster-management.io": ("ManagedClusterAddOn", "Namespaced"),
    "managedserviceaccounts.authentication.open-cluster-management.io": ("ManagedServiceAccount", "Namespaced"),
    "manifestworks.work.open-cluster-management.io": ("ManifestWork", "Namespaced"),
    "multiclusterengines.multicluster.openshift.io": ("MultiClusterEngine", "Cluster"),
    "hostedclusters.hypershift.openshift.io": ("HostedCluster", "Namespaced"),
    "nodepools.hypershift.openshift.io": ("NodePool", "Namespaced"),
    "azureprivatelinkservices.hypershift.openshift.io": ("AzurePrivateLinkService", "Namespaced"),
    "kataconfigs.kataconfiguration.openshift.io": ("KataConfig", "Cluster"),
    "subscriptions.operators.coreos.com": ("Subscription", "Namespaced"),
    "operatorgroups.operators.coreos.com": ("OperatorGroup", "Namespaced"),
    "clusterserviceversions.operators.coreos.com": ("ClusterServiceVersion", "Namespaced"),
    "catalogsources.operators.coreos.com": ("CatalogSource", "Namespaced"),
}
_VERSIONS = {
    "addon.open-cluster-management.io": "v1alpha1",
    "authentication.open-cluster-management.io": "v1beta1",
    "hypershift.openshift.io": "v1beta1",
    "machine.openshift.io": "v1beta1",
    "metal3.io": "v1alpha1",
    "operators.coreos.com": "v1alpha1",
}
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


def uninstall(api: Api, names: Iterable[str]) -> None:
    """With all their objects, whatever their finalizers."""
    for name in names:
        plural, _, group = name.partition(".")
        root = f"/apis/{group}/{_version(name)}"
        for metadata in (each["metadata"] for each in api.items(f"{root}/{plural}")):
            path = f"{root}/namespaces/{metadata['namespace']}/{plural}/{metadata['name']}"
            api.patch(path, {"metadata": {"finalizers": None}})
        api.delete(f"{CRDS}/{name}")
    eventually(lambda: not any(api.get(f"{CRDS}/{name}") for name in names), "the CRDs to go")


@cache
def _definition(name: str, upstream: Path | None) -> Json:
    plural, _, group = name.partition(".")
    pattern = _FILES.get(group, f"*/crds/{name}.yaml").format(plural)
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
