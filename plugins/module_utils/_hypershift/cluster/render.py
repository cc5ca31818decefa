# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The objects that `hypershift create cluster azure` makes, from values that have been checked."""

from __future__ import annotations

import base64
from dataclasses import dataclass

from ..._core.dicts import Json, present, put
from ..._core.plan import Kind

KIND = Kind.HOSTED_CLUSTER
INFRA_LABEL = "hypershift.openshift.io/auto-created-for-infra"
SAFE_LABEL = "hypershift.openshift.io/safe-to-delete-with-cluster"
TRUST_BUNDLE = "user-ca-bundle"
_API = "hypershift.openshift.io/v1beta1"
_AZURE = "spec.platform.azure"
_KMS = "spec.secretEncryption.kms"
_LINK = f"{_AZURE}.private.privateLink"

# Each setting's field. Those that can be changed later come first.
MUTABLE = {
    "release_image": "spec.release.image",
    "endpoint_access": f"{_AZURE}.topology",
    "endpoint_access_private_additional_allowed_subscriptions": f"{_LINK}.additionalAllowedSubscriptions",
    "workload_identities": f"{_AZURE}.azureAuthenticationConfig.workloadIdentities",
    "infra_availability_policy": "spec.infrastructureAvailabilityPolicy",
    "kas_dns_name": "spec.kubeAPIServerDNSName",
    "node_selector": "spec.nodeSelector",
    "tolerations": "spec.tolerations",
    "pods_labels": "spec.labels",
    "image_content_sources": "spec.imageContentSources",
    "labels": "metadata.labels",
    "annotations": "metadata.annotations",
}
FIELDS = MUTABLE | {
    "infra_id": "spec.infraID",
    "base_domain": "spec.dns.baseDomain",
    "public_zone_id": "spec.dns.publicZoneID",
    "private_zone_id": "spec.dns.privateZoneID",
    "subscription_id": f"{_AZURE}.subscriptionID",
    "tenant": f"{_AZURE}.tenantID",
    "location": f"{_AZURE}.location",
    "resource_group_name": f"{_AZURE}.resourceGroup",
    "vnet_id": f"{_AZURE}.vnetID",
    "subnet_id": f"{_AZURE}.subnetID",
    "network_security_group_id": f"{_AZURE}.securityGroupID",
    "endpoint_access_private_nat_subnet_id": f"{_LINK}.natSubnetID",
    "oidc_issuer_url": "spec.issuerURL",
    "control_plane_availability_policy": "spec.controllerAvailabilityPolicy",
    "network_type": "spec.networking.networkType",
    "cluster_cidr": "spec.networking.clusterNetwork",
    "service_cidr": "spec.networking.serviceNetwork",
    "machine_cidr": "spec.networking.machineNetwork",
    "etcd_storage_size": "spec.etcd.managed.storage.persistentVolume.size",
    "etcd_storage_class": "spec.etcd.managed.storage.persistentVolume.storageClassName",
    "encryption_key_id": f"{_KMS}.azure.activeKey",
    "fips": "spec.fips",
    "olm_catalog_placement": "spec.olmCatalogPlacement",
    "disable_cluster_capabilities": "spec.capabilities.disabled",
    "feature_set": "spec.configuration.featureGate.featureSet",
}
POOL_FIELDS = {
    "release_image": "spec.release.image",
    "node_pool_replicas": "spec.replicas",
    "arch": "spec.arch",
    "node_upgrade_type": "spec.management.upgradeType",
    "auto_repair": "spec.management.autoRepair",
    "instance_type": f"{_AZURE}.vmSize",
    "subnet_id": f"{_AZURE}.subnetID",
    "root_disk_size": f"{_AZURE}.osDisk.sizeGiB",
    "disk_storage_account_type": f"{_AZURE}.osDisk.diskStorageAccountType",
    "disk_encryption_set_id": f"{_AZURE}.osDisk.encryptionSetID",
    "encryption_at_host": f"{_AZURE}.encryptionAtHost",
    "diagnostics_storage_account_type": f"{_AZURE}.diagnostics.storageAccountType",
    "diagnostics_storage_account_uri": f"{_AZURE}.diagnostics.userManaged.storageAccountURI",
}
# The infra file's keys, as settings.
INFRA_KEYS = {
    "infraID": "infra_id",
    "baseDomain": "base_domain",
    "publicZoneID": "public_zone_id",
    "privateZoneID": "private_zone_id",
    "region": "location",
    "resourceGroupName": "resource_group_name",
    "vnetID": "vnet_id",
    "subnetID": "subnet_id",
    "securityGroupID": "network_security_group_id",
    "bootImageID": "boot_image_id",
}
MARKETPLACE = ("publisher", "offer", "sku", "version")
# The program's defaults, some of which are not the API's.
DEFAULTS: Json = {
    "endpoint_access": "Public",
    "control_plane_availability_policy": "SingleReplica",
    "network_type": "OVNKubernetes",
    "cluster_cidr": [{"cidr": "10.132.0.0/14"}],
    "service_cidr": [{"cidr": "172.31.0.0/16"}],
    "etcd_storage_size": "8Gi",
    "fips": False,
    "olm_catalog_placement": "management",
    "node_pool_replicas": 0,
    "arch": "amd64",
    "node_upgrade_type": "Replace",
    "auto_repair": False,
    "root_disk_size": 120,
    "disk_storage_account_type": "Premium_LRS",
}


def secret_names(name: str) -> dict[str, str]:
    """By the field that refers to each. The signing key's really has no hyphen after the cluster's name."""
    return {
        "spec.pullSecret.name": f"{name}-pull-secret",
        "spec.sshKey.name": f"{name}-ssh-key",
        "spec.serviceAccountSigningKey.name": f"{name}sa-token-issuer-key",
        "spec.secretEncryption.aescbc.activeKey.name": f"{name}-etcd-encryption-key",
    }


PULL_SECRET, SSH_KEY, SIGNING_KEY, ETCD_KEY = secret_names("")


@dataclass(frozen=True)
class Rendering:
    """`settings` has the names of the module's options, and the values that the API wants."""

    namespace: str
    name: str
    settings: Json

    def secret(self, name: str, data: dict[str, bytes]) -> Json:
        document = self._object("v1", "Secret", name, {"metadata.labels": {SAFE_LABEL: "true"}})
        return document | {
            "data": {key: base64.b64encode(value).decode() for key, value in data.items()},
            "type": "Opaque",
        }

    def trust_bundle(self, text: str) -> Json:
        return self._object("v1", "ConfigMap", TRUST_BUNDLE, {"data": {"ca-bundle.crt": text}})

    def cluster(self, references: dict[str, str]) -> Json:
        settings = DEFAULTS | self.settings
        fields = _fields(FIELDS, settings) | references
        fields |= {
            "spec.platform.type": "Azure",
            f"{_AZURE}.azureAuthenticationConfig.azureAuthenticationConfigType": "WorkloadIdentities",
            f"{_AZURE}.private.type": None if settings["endpoint_access"] == "Public" else "PrivateLink",
            "spec.etcd.managementType": "Managed",
            "spec.etcd.managed.storage.type": "PersistentVolume",
            "spec.secretEncryption.type": "aescbc",
            "spec.services": self._services(settings["endpoint_access"]),
        }
        if "encryption_key_id" in settings:
            fields |= {
                "spec.secretEncryption.type": "kms",
                f"{_KMS}.provider": "Azure",
                f"{_KMS}.azure.workloadIdentity.clientID": settings["kms_client_id"],
            }
        return self._object(_API, "HostedCluster", self.name, fields)

    def pools(self) -> list[Json]:
        """One for each zone, each with all the replicas. None if their number is negative."""
        settings = DEFAULTS | self.settings
        settings.setdefault("instance_type", "Standard_D4ps_v5" if settings["arch"] == "arm64" else "Standard_D4s_v5")
        fields = _fields(POOL_FIELDS, settings) | {
            "spec.clusterName": self.name,
            "spec.nodeDrainTimeout": "0s",
            "spec.nodeVolumeDetachTimeout": "0s",
            "spec.platform.type": "Azure",
            f"{_AZURE}.image": self._image(),
            f"{_AZURE}.osDisk.persistence": "Ephemeral" if settings.get("enable_ephemeral_disk") else None,
        }
        return [
            self._object(
                _API,
                "NodePool",
                f"{self.name}-{zone}" if zone else self.name,
                fields | {f"{_AZURE}.availabilityZone": zone},
            )
            for zone in settings.get("availability_zones") or [None]
            if settings["node_pool_replicas"] >= 0
        ]

    def _image(self) -> Json:
        """With nothing named, the operator takes the image from the release."""
        offer = present({part: self.settings.get(f"marketplace_{part}") for part in MARKETPLACE})
        if self.settings.get("boot_image_id") and not offer:
            return {"type": "ImageID", "imageID": self.settings["boot_image_id"]}
        return {
            "type": "AzureMarketplace",
            "azureMarketplace": offer | present({"imageGeneration": self.settings.get("image_generation")}),
        }

    def _services(self, access: str) -> list[Json]:
        external = self.settings.get("external_dns_domain")
        ways = {
            "APIServer": ("api", "Route" if external or access == "Private" else "LoadBalancer"),
            "Ignition": ("ignition" if access == "Public" else None, "Route"),
            "Konnectivity": ("konnectivity" if access == "Public" else None, "Route"),
            "OAuthServer": ("oauth", self.settings.get("oauth_publishing_strategy", "Route")),
        }
        services = []
        for service, (prefix, way) in ways.items():
            strategy: Json = {"type": way}
            if external and prefix:
                strategy["route" if way == "Route" else "loadBalancer"] = {
                    "hostname": f"{prefix}-{self.name}.{external}"
                }
            services.append({"service": service, "servicePublishingStrategy": strategy})
        return services

    def _object(self, version: str, kind: str, name: str, fields: Json) -> Json:
        document: Json = {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": self.namespace}}
        for path, value in present(fields).items():
            put(document, path.split("."), value)
        metadata = document["metadata"]
        metadata["labels"] = metadata.get("labels", {}) | {INFRA_LABEL: self.settings["infra_id"]}
        return document


def _fields(table: dict[str, str], settings: Json) -> Json:
    """The API refuses some empty lists."""
    return {path: settings[name] for name, path in table.items() if settings.get(name) not in (None, [], {})}
