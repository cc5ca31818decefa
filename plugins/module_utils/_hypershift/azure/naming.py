# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The names that the `hypershift` program gives to a cluster's Azure resources."""

from __future__ import annotations

import uuid
from dataclasses import dataclass

from ..._azure.grants import KEY_VAULT_CRYPTO_USER
from ..._azure.tags import owner_of
from ..._clients import azure_ids as ids
from ..._clients.azure_ids import ResourceId
from ..._clients.management import dns_label
from ..._core.errors import InputError
from .options import ResourceOptions

CONTRIBUTOR = "b24988ac-6180-42a0-ab88-20f7382dd24c"
_CSI = "openshift-cluster-csi-drivers"
_MAX_VNET_NAME = 64


@dataclass(frozen=True)
class Component:
    """`accounts` has the end of each federated credential's name, and its service account."""

    suffix: str
    accounts: dict[str, str]
    # Its name within that of a role assignment, the role, and the resource groups on which it has that.
    short: str = ""
    role: str = ""
    scopes: tuple[str, ...] = ()


def _driver(kind: str) -> dict[str, str]:
    ends = {"node": "node-sa", "operator": "operator", "controller": "controller-sa"}
    return {f"{kind}-fed-id-{part}": f"{_CSI}:azure-{kind}-csi-driver-{end}" for part, end in ends.items()}


# By their keys in the identities file, in its order.
COMPONENTS = {
    "imageRegistry": Component(
        "image-registry",
        {
            "image-registry-fed-id-registry": "openshift-image-registry:registry",
            "image-registry-fed-id-operator": "openshift-image-registry:cluster-image-registry-operator",
        },
        "ciro",
        "8b32b316-c2f5-4ddf-b05b-83dacd2d08b5",
        ("main",),
    ),
    "ingress": Component(
        "ingress",
        {"ingress-fed-id": "openshift-ingress-operator:ingress-operator"},
        "ingress",
        "0336e1d3-7a87-462b-b6db-342b63f7802c",
        ("main", "vnet", "dns"),
    ),
    "file": Component(
        "file", _driver("file"), "azure-file", "0d7aedc0-15fd-4a67-a412-efad370c947e", ("main", "nsg", "vnet")
    ),
    "disk": Component("disk", _driver("disk"), "azure-disk", "5b7237c5-45e1-49d6-bc18-a1f62f400748", ("main",)),
    "nodePoolManagement": Component(
        "node-pool-mgmt", {"node-pool-mgmt-fed-id": "kube-system:capi-provider"}, "capz", CONTRIBUTOR, ("main", "vnet")
    ),
    "cloudProvider": Component(
        "cloud-provider",
        {"cloud-provider-fed-id": "kube-system:azure-cloud-provider"},
        "cloud-provider",
        "a1f96423-95ce-4224-ab27-4e3dc72facd4",
        ("main", "nsg", "vnet"),
    ),
    "network": Component(
        "network",
        {"network-fed-id": "openshift-cloud-network-config-controller:cloud-network-config-controller"},
        "cncc",
        "be7a6435-15ae-4171-8f30-4a343eff9e8f",
        ("main", "vnet"),
    ),
    "controlPlaneOperator": Component(
        "control-plane-operator",
        {"cpo-fed-id": "kube-system:control-plane-operator"},
        "cpo",
        CONTRIBUTOR,
        ("main", "nsg", "vnet"),
    ),
}
KMS_KEY, KMS = (
    "kmsClientID",
    Component("kms", {"kms-fed-id": "kube-system:kms-provider"}, "kms", KEY_VAULT_CRYPTO_USER, ("vault",)),
)


@dataclass(frozen=True)
class Naming:
    subscription: str
    name: str
    infra_id: str

    @classmethod
    def of(cls, options: ResourceOptions, subscription: str, infra_id: str | None = None) -> Naming:
        name = dns_label(options["cluster"], "cluster")
        naming = cls(subscription, name, dns_label((options["infra_id"] or "").strip() or infra_id or name, "infra_id"))
        if len(naming.stem) > _MAX_VNET_NAME:
            remedy = "Together they may have 63 characters, as they name the VNet. Give a short infra_id."
            raise InputError("cluster and infra_id are too long", remedy)
        return naming

    @property
    def owner(self) -> str:
        return owner_of(self.name, self.infra_id)

    @property
    def stem(self) -> str:
        return f"{self.name}-{self.infra_id}"

    def group(self, purpose: str = "", given: str | None = None) -> ResourceId:
        own = "-".join(filter(None, [self.name, purpose, self.infra_id]))
        return ResourceId(self.subscription, (given or "").strip() or own)

    def identity(self, group: ResourceId, component: Component) -> ResourceId:
        return group.child(ids.IDENTITY, f"{self.name}-{component.suffix}-{self.infra_id}")

    def assignment(self, scope: ResourceId, component: Component) -> str:
        """The name of a role assignment."""
        return str(uuid.uuid5(uuid.NAMESPACE_DNS, f"{self.infra_id}-{component.short}-{scope}"))
