# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The flags that `hypershift install` was last run with, as the objects that it applied show them."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._clients.kube import CONFIG_MAPS, DEPLOYMENTS, NAMESPACES, SECRETS, Kube, Resource, secret_value
from ..._core.dicts import Json, dig
from ..._core.text import count
from ..._core.versions import Version
from .release import release_in

NAMESPACE = "hypershift"
OPERATOR, EXTERNAL_DNS = "operator", "external-dns"
WEBHOOKS = Resource("mutatingwebhookconfigurations", "admissionregistration.k8s.io")
_CRDS = Resource("customresourcedefinitions", "apiextensions.k8s.io")
_SERVICE_ACCOUNTS = Resource("serviceaccounts", namespace=NAMESPACE)
_ALERT_RULES = Resource("prometheusrules", "monitoring.coreos.com", namespace="openshift-monitoring")
_VERSION = "hypershift.openshift.io/install-cli-version"

# What the program assumes for a flag that is left out.
DEFAULTS = {
    "private-platform": "None",
    "platform-monitoring": "OperatorOnly",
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
# The operator copies these from the cluster-wide proxy into its own Deployment.
PROXY_VARIABLES = {"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}
_VALUES = {
    "AZURE_RESOURCE_GROUP": "azure-pls-resource-group",
    "AZURE_PLS_CLIENT_ID": "azure-pls-managed-identity-client-id",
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
_DNS_ARGS = ("provider", "domain-filter", "txt-owner-id", "interval", "aws-zones-cache-duration", "google-project")
_FIXED_DNS_ARGS = {
    *("--source=service", "--source=openshift-route", "--registry=txt", "--txt-suffix=-external-dns"),
    *("--label-filter=hypershift.openshift.io/route-visibility!=private", "--txt-cache-interval=1h"),
    *("--azure-config-file=/etc/provider/credentials", "--aws-zone-type=public", "--aws-batch-change-interval=10s"),
    *("--source=crd", *(f"--managed-record-types={kind}" for kind in ("A", "AAAA", "CNAME", "NS"))),
}
_FIXED_DNS_VARIABLES = {"AZURE_SDK_MAX_RETRIES", "AWS_SHARED_CREDENTIALS_FILE", "AWS_REGION", *PROXY_VARIABLES}


@dataclass
class Installed:
    """`flags` leaves out those that have their default. `strange` is what no flag that we know of would make.

    `environment` has all the operator's variables, and `variables` those of them that no flag writes.
    """

    deployment: Json | None = None
    external_dns: Json | None = None
    flags: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    strange: list[str] = field(default_factory=list)
    strange_in_dns: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, kube: Kube) -> Installed:
        deployments = DEPLOYMENTS.within(NAMESPACE)
        installed = cls(kube.get(deployments, OPERATOR), kube.get(deployments, EXTERNAL_DNS))
        if installed.deployment:
            labels = dig(kube.get(NAMESPACES, NAMESPACE), "metadata", "labels") or {}
            if labels.get("openshift.io/cluster-monitoring") != "true":
                installed.flags["platform-monitoring"] = "None"
            # The program gives it 2 with webhooks and 1 without. It has none after --development, or when stopped.
            if (replicas := installed.deployment["spec"]["replicas"]) not in (1, 2):
                installed.strange.append(count(replicas, "replica"))
            installed._operator(installed.deployment["spec"]["template"]["spec"])
        if installed.external_dns:
            installed._external_dns(installed.external_dns["spec"]["template"]["spec"])
        installed.flags = unusual(installed.flags)
        return installed

    @property
    def private_azure(self) -> bool:
        return self.flags.get("private-platform") == "Azure"

    @property
    def release(self) -> Version:
        """That of the program that last installed it, and so of the CRDs."""
        return release_in(dig(self.deployment, "metadata", "annotations", _VERSION) or "")

    def side_flags(self, kube: Kube) -> dict[str, str]:
        """Those that only other objects show. No option changes them, and an auditor may not read those objects."""

        def unconverted(name: str) -> bool:
            definition = kube.get(_CRDS, name)
            return bool(definition) and dig(definition, "spec", "conversion", "strategy") != "Webhook"

        flags: dict[str, str] = {}
        if not self.deployment:
            return flags
        if unconverted("controlplanecomponents.hypershift.openshift.io"):
            flags["enable-conversion-webhook"] = "false"
        # A program that does not write this variable converts no Machines.
        if "CAPI_STORAGE_VERSION" in self.environment and unconverted("machines.cluster.x-k8s.io"):
            flags["disable-capi-conversion-webhook"] = "true"
        # The audit log's persistence brings the same object.
        if "enable-audit-log-persistence" not in self.flags and kube.get(WEBHOOKS, "hypershift.openshift.io"):
            flags["enable-defaulting-webhook"] = "true"
        if kube.get(_SERVICE_ACCOUNTS, "hypershift-client"):
            flags["enable-admin-rbac-generation"] = "true"
        if kube.get(_ALERT_RULES, "alerts"):
            flags["slos-alerts"] = "true"
        return flags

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
        self.environment = {each["name"]: each.get("value", "") for each in container.get("env") or []}
        for argument in container.get("args") or []:
            self._argument(*_split(argument))
        for name, value in self.environment.items():
            self._variable(name, value)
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
        if flag := flag_behind(name, value):
            self.flags |= flag
        elif name == "AZURE_SUBSCRIPTION_ID" and "AZURE_PLS_CLIENT_ID" in self.environment:
            self.flags["azure-pls-subscription-id"] = value
        elif name in _KEY_PATHS:
            self.flags[_KEY_PATHS[name]] = value.rpartition("/")[2]
        elif (name, value) == ("CAPI_STORAGE_VERSION", "v1beta1"):
            self.flags["disable-capi-migration"] = "true"
        elif name not in _FIXED_VARIABLES | PROXY_VARIABLES:
            self.variables[name] = value

    def _external_dns(self, pod: Json) -> None:
        container, strange = pod["containers"][0], []
        self.flags["external-dns-image"] = container["image"]
        for argument in container.get("args") or []:
            name, value = _split(argument)
            if name in _DNS_ARGS and f"external-dns-{name}" not in self.flags:
                self.flags[f"external-dns-{name}"] = value
            elif argument not in _FIXED_DNS_ARGS:
                strange.append(f"argument --{name}")
        variables = (each["name"] for each in container.get("env") or [])
        strange += [f"variable {name}" for name in variables if name not in _FIXED_DNS_VARIABLES]
        for volume in pod.get("volumes") or []:
            if volume["name"] == "credentials":
                self.flags["external-dns-secret"] = volume["secret"]["secretName"]
            else:
                strange.append(f"volume {volume['name']}")
        self.strange_in_dns = [f"{each} of {EXTERNAL_DNS}" for each in strange]


def flag_behind(variable: str, value: str) -> dict[str, str]:
    """The flag that gives the operator such a variable, if there is one."""
    if variable in _VALUES and value:
        return {_VALUES[variable]: value}
    if variable in _SWITCHES and value in ("1", "true", "TechPreviewNoUpgrade"):
        return {_SWITCHES[variable]: "true"}
    if variable in _SWITCHES and value in ("", "0", "false"):
        return {_SWITCHES[variable]: "false"}
    return {}


def unusual(flags: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in sorted(flags.items()) if value != DEFAULTS.get(name, "false")}


def stored_secret(kube: Kube, name: str, key: str) -> bytes | None:
    return secret_value(kube.get(SECRETS.within(NAMESPACE), name), key)


def _split(argument: str) -> tuple[str, str]:
    name, equals, value = argument.removeprefix("--").partition("=")
    return name, value if equals else "true"
