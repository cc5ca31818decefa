# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The flags that `hypershift install` was last run with, as the objects that it applied show them."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._clients.kube import CONFIG_MAPS, DEPLOYMENTS, NAMESPACES, SECRETS, Kube, secret_value
from .._core.data import Json, dig

NAMESPACE = "hypershift"
OPERATOR, EXTERNAL_DNS = "operator", "external-dns"

# What the program assumes for a flag that is left out.
DEFAULTS = {
    "private-platform": "None",
    "platform-monitoring": "None",
    "metrics-set": "Telemetry",
    "image-pull-policy": "IfNotPresent",
    "cert-rotation-scale": "24h0m0s",
    "enable-dedicated-request-serving-isolation": "true",
    "enable-etcd-recovery": "true",
}

_FIXED_ARGS = {"run", "namespace", "pod-name", "metrics-addr", "cert-dir", "enable-ocp-cluster-monitoring"}
_SAME_ARGS = {
    *("private-platform", "registry-overrides", "hcp-egress-block-cidrs", "scale-from-zero-provider"),
    *("enable-validating-webhook", "enable-uwm-telemetry-remote-write", "enable-ci-debug-output"),
    "enable-dedicated-request-serving-isolation",
    *("oidc-storage-provider-s3-bucket-name", "oidc-storage-provider-s3-region"),
}
# Paths, each of which ends with a Secret's key.
_KEY_PATHS = {
    "oidc-storage-provider-s3-credentials": "oidc-storage-provider-s3-secret-key",
    "scale-from-zero-creds": "scale-from-zero-secret-key",
    "AZURE_CREDENTIALS_FILE": "azure-private-secret-key",
}
_FIXED_VARIABLES = {"MY_NAMESPACE", "MY_NAME", "KUBE_FEATURE_WatchListClient", "CAPI_STORAGE_VERSION"}
_VALUES = {
    "AZURE_RESOURCE_GROUP": "azure-pls-resource-group",
    "AZURE_PLS_CLIENT_ID": "azure-pls-managed-identity-client-id",
    "AZURE_SUBSCRIPTION_ID": "azure-pls-subscription-id",
    "PLATFORMS_INSTALLED": "limit-crd-install",
    "METRICS_SET": "metrics-set",
    "CERT_ROTATION_SCALE": "cert-rotation-scale",
    "CVO_PROMETHEUS_URL": "cvo-prometheus-url",
    "MANAGED_SERVICE": "managed-service",
}
_SWITCHES = {
    name: name.lower().replace("_", "-")
    for name in (
        *("ENABLE_SIZE_TAGGING", "ENABLE_CPO_OVERRIDES", "ENABLE_AUDIT_LOG_PERSISTENCE", "ENABLE_ETCD_RECOVERY"),
        *("ENABLE_CVO_MANAGEMENT_CLUSTER_METRICS_ACCESS", "ENABLE_STANDALONE_KARPENTER_OPERATOR"),
        *("MONITORING_DASHBOARDS", "RHOBS_MONITORING"),
    )
} | {"HYPERSHIFT_FEATURESET": "tech-preview-no-upgrade"}
_FIXED_VOLUMES = {"serving-cert", "trusted-ca-bundle", "openshift-config-managed-trusted-ca-bundle", "trusted-ca"}
_SECRET_VOLUMES = {
    "azure-credentials": "azure-private-secret",
    "oidc-storage-provider-s3-creds": "oidc-storage-provider-s3-secret",
    "scale-from-zero-creds": "scale-from-zero-secret",
}
_DNS_ARGS = ("provider", "domain-filter", "txt-owner-id", "interval")


@dataclass
class Installed:
    """`flags` leaves out those that have their default. `strange` is what no flag that we know of would make."""

    deployment: Json | None = None
    flags: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    strange: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, kube: Kube) -> Installed:
        installed = cls(kube.get(DEPLOYMENTS.within(NAMESPACE), OPERATOR))
        if installed.deployment:
            labels = dig(kube.get(NAMESPACES, NAMESPACE), "metadata", "labels") or {}
            if labels.get("openshift.io/cluster-monitoring") == "true":
                installed.flags["platform-monitoring"] = "OperatorOnly"
            installed._operator(installed.deployment["spec"]["template"]["spec"])
        if dns := kube.get(DEPLOYMENTS.within(NAMESPACE), EXTERNAL_DNS):
            installed._external_dns(dns["spec"]["template"]["spec"])
        installed.flags = unusual(installed.flags)
        return installed

    @property
    def private_azure(self) -> bool:
        return self.flags.get("private-platform") == "Azure"

    def trust_bundle(self, kube: Kube) -> bytes | None:
        volumes = dig(self.deployment, "spec", "template", "spec", "volumes") or []
        if not any(volume["name"] == "trusted-ca" for volume in volumes):
            return None
        bundle: str = dig(kube.get(CONFIG_MAPS.within(NAMESPACE), "user-ca-bundle"), "data", "ca-bundle.crt") or ""
        return bundle.encode()

    def _operator(self, pod: Json) -> None:
        container = next((each for each in pod["containers"] if each["name"] == OPERATOR), pod["containers"][0])
        self.flags |= {"hypershift-image": container["image"], "image-pull-policy": container["imagePullPolicy"]}
        self.flags["enable-etcd-recovery"] = "false"
        for argument in container.get("args") or []:
            self._argument(*_split(argument))
        for variable in container.get("env") or []:
            self._variable(variable["name"], variable.get("value", ""))
        for volume in pod.get("volumes") or []:
            if volume["name"] in _SECRET_VOLUMES:
                self.flags[_SECRET_VOLUMES[volume["name"]]] = volume["secret"]["secretName"]
            elif volume["name"] not in _FIXED_VOLUMES:
                self.strange.append(f"volume {volume['name']}")

    def _argument(self, name: str, value: str) -> None:
        if name in _SAME_ARGS:
            self.flags[name] = f"{self.flags[name]},{value}" if name in self.flags else value
        elif name in _KEY_PATHS:
            self.flags[_KEY_PATHS[name]] = value.rpartition("/")[2]
        elif (name, value) == ("enable-ocp-cluster-monitoring", "true"):
            self.flags["platform-monitoring"] = "All"
        elif name not in _FIXED_ARGS:
            self.strange.append(f"argument --{name}")

    def _variable(self, name: str, value: str) -> None:
        if name in _VALUES:
            self.flags[_VALUES[name]] = value
        elif name in _SWITCHES:
            self.flags[_SWITCHES[name]] = "true"
        elif name in _KEY_PATHS:
            self.flags[_KEY_PATHS[name]] = value.rpartition("/")[2]
        elif (name, value) == ("CAPI_STORAGE_VERSION", "v1beta1"):
            self.flags["disable-capi-migration"] = "true"
        elif name not in _FIXED_VARIABLES:
            self.variables[name] = value

    def _external_dns(self, pod: Json) -> None:
        arguments = dict(map(_split, pod["containers"][0].get("args") or []))
        self.flags |= {f"external-dns-{name}": arguments[name] for name in _DNS_ARGS if name in arguments}
        self.flags["external-dns-image"] = pod["containers"][0]["image"]
        for volume in pod.get("volumes") or []:
            if volume["name"] == "credentials":
                self.flags["external-dns-secret"] = volume["secret"]["secretName"]


def unusual(flags: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in sorted(flags.items()) if value != DEFAULTS.get(name, "false")}


def stored_secret(kube: Kube, name: str, key: str) -> bytes | None:
    return secret_value(kube.get(SECRETS.within(NAMESPACE), name), key)


def _split(argument: str) -> tuple[str, str]:
    name, equals, value = argument.removeprefix("--").partition("=")
    return name, value if equals else "true"
