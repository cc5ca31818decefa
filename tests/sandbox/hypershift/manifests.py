"""What `hypershift install` applies, as far as it shows the flags or lets a pod start."""

from __future__ import annotations

import base64
import csv
import uuid
from pathlib import Path

from .. import Json

_PRIORITY = "hypershift-operator"
_AZURE_SECRET, _DNS_SECRET = "hypershift-operator-azure-credentials", "external-dns-credentials"
_MANAGED_BUNDLE = "openshift-config-managed-trusted-ca-bundle"
# Each kind's API, its plural, and whether it lies in a namespace.
_KINDS = {
    "Namespace": ("v1", "namespaces", False),
    "ServiceAccount": ("v1", "serviceaccounts", True),
    "Secret": ("v1", "secrets", True),
    "ConfigMap": ("v1", "configmaps", True),
    "Deployment": ("apps/v1", "deployments", True),
    "PriorityClass": ("scheduling.k8s.io/v1", "priorityclasses", False),
    "CustomResourceDefinition": ("apiextensions.k8s.io/v1", "customresourcedefinitions", False),
    "MutatingWebhookConfiguration": ("admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations", False),
    "PrometheusRule": ("monitoring.coreos.com/v1", "prometheusrules", True),
}


def version_line(release: str) -> str:
    return f"openshift/hypershift: <unknown>. Latest supported OCP: {release}.0"


def address(found: Json) -> str:
    api, plural, namespaced = _KINDS[found["kind"]]
    scope = f"/namespaces/{found['metadata']['namespace']}" if namespaced else ""
    return f"/{'api' if api == 'v1' else 'apis'}/{api}{scope}/{plural}/{found['metadata']['name']}"


def manifests(flags: Json, release: str) -> list[Json]:
    # From 5.0 on, Cluster API's objects are converted and stored in a new version.
    flags = flags | {"capi-version": None, "capi-conversion": False}
    if release.startswith("5."):
        flags["capi-version"] = "v1beta1" if flags["disable-capi-migration"] else "v1beta2"
        flags["capi-conversion"] = not flags["disable-capi-conversion-webhook"]
    labels = {"hypershift.openshift.io/component": "operator", "hypershift.openshift.io/monitoring": "true"}
    if flags["platform-monitoring"] != "None":
        labels["openshift.io/cluster-monitoring"] = "true"
    client = flags["azure-pls-managed-identity-client-id"]
    identity = {"annotations": {"azure.workload.identity/client-id": client}} if client else {}
    objects = [
        _definition("ControlPlaneComponent", "hypershift.openshift.io", "v1beta1", flags["enable-conversion-webhook"]),
        _definition("Machine", "cluster.x-k8s.io", flags["capi-version"] or "v1beta1", flags["capi-conversion"]),
        _object("PriorityClass", _PRIORITY, value=100003000),
        _object("Namespace", "hypershift", {"labels": labels}, spec={}),
        _object("ServiceAccount", "operator", identity),
        *_files(flags),
    ]
    if flags["enable-admin-rbac-generation"]:
        objects.append(_object("ServiceAccount", "hypershift-client"))
    if flags["enable-defaulting-webhook"]:
        # With no rule, since no server would answer.
        objects.append(_object("MutatingWebhookConfiguration", "hypershift.openshift.io"))
    if flags["slos-alerts"]:
        objects.append(_object("PrometheusRule", "alerts", {"namespace": "openshift-monitoring"}))
    if flags["external-dns-provider"]:
        objects += [_object("ServiceAccount", "external-dns"), _external_dns(flags)]
    return [*objects, _operator(flags, release)]


def _files(flags: Json) -> list[Json]:
    def encoded(flag: str) -> str:
        return base64.b64encode(Path(flags[flag]).read_bytes()).decode()

    objects = []
    if flags["pull-secret"]:
        labels = {"labels": {"hypershift.openshift.io/safe-to-delete-with-cluster": "true"}}
        data = {".dockerconfigjson": encoded("pull-secret")}
        objects.append(_object("Secret", "pull-secret", labels, data=data, type="kubernetes.io/dockerconfigjson"))
    if flags["azure-private-creds"]:
        data = {flags["azure-private-secret-key"]: encoded("azure-private-creds")}
        objects.append(_object("Secret", _AZURE_SECRET, data=data))
    if bundle := flags["additional-trust-bundle"]:
        objects.append(_object("ConfigMap", "user-ca-bundle", data={"ca-bundle.crt": Path(bundle).read_text()}))
    if flags["external-dns-provider"] and flags["external-dns-credentials"]:
        objects.append(_object("Secret", _DNS_SECRET, data={"credentials": encoded("external-dns-credentials")}))
    return objects


class _Pod:
    def __init__(self, name: str, image: str, policy: str) -> None:
        self.name, self.image = name, {"image": image, "imagePullPolicy": policy}
        self.arguments: list[str] = []
        self.variables: list[Json] = []
        self.volumes: list[Json] = []
        self.mounts: list[Json] = []

    def export(self, variables: Json) -> None:
        self.variables += [{"name": name, "value": value} for name, value in variables.items() if value]

    def mount(self, name: str, path: str, source: Json, *, read_only: bool = False) -> None:
        self.volumes.append({"name": name, **source})
        self.mounts.append({"name": name, "mountPath": path} | ({"readOnly": True} if read_only else {}))

    def deployment(self, command: str, replicas: int, labels: Json, **more: object) -> Json:
        lists = {"args": self.arguments, "env": self.variables, "volumeMounts": self.mounts}
        pod = {
            "containers": [{"name": self.name, "command": [command], **self.image, **lists}],
            "volumes": self.volumes,
            "priorityClassName": _PRIORITY,
            "serviceAccountName": self.name,
            **more,
        }
        labels = labels | dict.fromkeys(("name", "app", "hypershift.openshift.io/operator-component"), self.name)
        template = {"metadata": {"labels": labels}, "spec": pod}
        spec = {"replicas": replicas, "selector": {"matchLabels": {"name": self.name}}, "template": template}
        return _object("Deployment", self.name, spec=spec)


def _operator(flags: Json, release: str) -> Json:
    pod = _Pod("operator", flags["hypershift-image"], flags["image-pull-policy"])
    isolation = "enable-dedicated-request-serving-isolation"
    pod.arguments = [
        *("run", "--namespace=$(MY_NAMESPACE)", "--pod-name=$(MY_NAME)", "--metrics-addr=:9000"),
        f"--{isolation}={str(flags[isolation]).lower()}",
        f"--enable-ocp-cluster-monitoring={str(flags['platform-monitoring'] == 'All').lower()}",
        *("--enable-ci-debug-output=false", f"--private-platform={flags['private-platform']}"),
        *(f"--hcp-egress-block-cidrs={each}" for each in flags["hcp-egress-block-cidrs"]),
        *([f"--registry-overrides={flags['registry-overrides']}"] if flags["registry-overrides"] else []),
    ]
    webhooks = flags["capi-conversion"] or any(
        flags[f"enable-{kind}-webhook"] for kind in ("conversion", "defaulting", "validating")
    )
    if webhooks:
        certificate = {"secret": {"secretName": "manager-serving-cert", "optional": True}}
        pod.mount("serving-cert", "/var/run/secrets/serving-cert", certificate)
        pod.arguments.append("--cert-dir=/var/run/secrets/serving-cert")
    if flags["enable-validating-webhook"]:
        pod.arguments.append("--enable-validating-webhook=true")
    if flags["enable-uwm-telemetry-remote-write"]:
        pod.arguments.append("--enable-uwm-telemetry-remote-write")
    _variables(pod, flags)
    if flags["private-platform"] == "Azure":
        _azure(pod, flags)
    if flags["additional-trust-bundle"]:
        pod.mount("trusted-ca", "/etc/pki/tls/certs", _bundle("user-ca-bundle", "user-ca-bundle.pem"), read_only=True)
    pod.volumes.append({"name": _MANAGED_BUNDLE, **_bundle(_MANAGED_BUNDLE, "tls-ca-bundle.pem", optional=True)})
    pod.mount("trusted-ca-bundle", "/etc/pki/ca-trust/extracted/pem", {"emptyDir": {}}, read_only=True)

    replicas = 0 if flags["development"] else 2 if webhooks else 1
    labels = {"azure.workload.identity/use": "true"} if flags["azure-pls-managed-identity-client-id"] else {}
    document = pod.deployment("/usr/bin/hypershift-operator", replicas, labels)
    document["metadata"]["annotations"] = {"hypershift.openshift.io/install-cli-version": version_line(release)}
    return document


def _variables(pod: _Pod, flags: Json) -> None:
    """A further variable yields to those before it, and is repeated by those after it, which the API refuses."""
    for name, field in (("MY_NAMESPACE", "namespace"), ("MY_NAME", "name")):
        pod.variables.append({"name": name, "valueFrom": {"fieldRef": {"fieldPath": f"metadata.{field}"}}})
    pod.export({"METRICS_SET": flags["metrics-set"], "CERT_ROTATION_SCALE": "24h0m0s"})
    pod.export({"KUBE_FEATURE_WatchListClient": flags["capi-version"] and "false"})
    taken = {each["name"] for each in pod.variables}
    further = (pair.split("=", 1) for pair in _pairs(flags["additional-operator-env-vars"] or ""))
    pod.export({name.strip(): value.strip() for name, value in further if name.strip() not in taken})
    pod.export(
        {
            "HYPERSHIFT_FEATURESET": flags["tech-preview-no-upgrade"] and "TechPreviewNoUpgrade",
            "ENABLE_SIZE_TAGGING": flags["enable-size-tagging"] and "1",
            "ENABLE_ETCD_RECOVERY": flags["enable-etcd-recovery"] and "1",
            "CAPI_STORAGE_VERSION": flags["capi-version"],
            "PLATFORMS_INSTALLED": flags["limit-crd-install"],
        }
    )


def _azure(pod: _Pod, flags: Json) -> None:
    pod.export({"AZURE_RESOURCE_GROUP": flags["azure-pls-resource-group"]})
    if client := flags["azure-pls-managed-identity-client-id"]:
        pod.export({"AZURE_PLS_CLIENT_ID": client, "AZURE_SUBSCRIPTION_ID": flags["azure-pls-subscription-id"]})
        return
    pod.export({"AZURE_CREDENTIALS_FILE": f"/etc/azure-provider/{flags['azure-private-secret-key']}"})
    secret = {"secret": {"secretName": flags["azure-private-secret"] or _AZURE_SECRET}}
    pod.mount("azure-credentials", "/etc/azure-provider", secret, read_only=True)


def _external_dns(flags: Json) -> Json:
    pod, provider = _Pod("external-dns", flags["external-dns-image"], "IfNotPresent"), flags["external-dns-provider"]
    pod.arguments = [
        *("--source=service", "--source=openshift-route", f"--domain-filter={flags['external-dns-domain-filter']}"),
        *(f"--provider={provider}", "--registry=txt", "--txt-suffix=-external-dns"),
        f"--txt-owner-id={flags['external-dns-txt-owner-id'] or uuid.uuid4()}",
        "--label-filter=hypershift.openshift.io/route-visibility!=private",
        *(f"--interval={flags['external-dns-interval']}", "--txt-cache-interval=1h"),
    ]
    pod.mount("credentials", "/etc/provider", {"secret": {"secretName": flags["external-dns-secret"] or _DNS_SECRET}})
    if provider == "azure":
        pod.export({"AZURE_SDK_MAX_RETRIES": "5"})
        pod.arguments.append("--azure-config-file=/etc/provider/credentials")
    if provider == "aws":
        pod.export({"AWS_SHARED_CREDENTIALS_FILE": "/etc/provider/credentials", "AWS_REGION": "us-east-1"})
        cache = f"--aws-zones-cache-duration={flags['external-dns-aws-zones-cache-duration'] or '1h'}"
        pod.arguments += ["--aws-zone-type=public", "--aws-batch-change-interval=10s", cache]
    if flags["external-dns-role-arn"]:
        pod.export({"AWS_SDK_LOAD_CONFIG": "1"})
        token = {"projected": {"sources": [{"serviceAccountToken": {"audience": "openshift", "path": "token"}}]}}
        pod.mount("token", "/var/run/secrets/openshift/serviceaccount", token)
    return pod.deployment("/external-dns", 1, {}, imagePullSecrets=[{"name": "pull-secret"}])


def _definition(kind: str, group: str, stored: str, converted: bool) -> Json:
    """A CRD that takes any field, for the version that it stores and for who converts it."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [
        {"name": name, "served": name == stored, "storage": name == stored, "schema": schema}
        for name in ("v1beta1", "v1beta2")
    ]
    service = {"namespace": "hypershift", "name": "operator", "path": "/convert", "port": 443}
    webhook = {"clientConfig": {"service": service}, "conversionReviewVersions": ["v1beta1"]}
    spec = {"group": group, "scope": "Namespaced", "names": {"plural": plural, "kind": kind}, "versions": versions}
    conversion = {"conversion": {"strategy": "Webhook", "webhook": webhook}} if converted else {}
    return _object("CustomResourceDefinition", f"{plural}.{group}", spec=spec | conversion)


def _bundle(name: str, file: str, **more: object) -> Json:
    return {"configMap": {"name": name, "items": [{"key": "ca-bundle.crt", "path": file}], **more}}


def _pairs(text: str) -> list[str]:
    """As pflag splits a map."""
    return [text.strip('"')] if text.count("=") == 1 else next(csv.reader([text]))


def _object(kind: str, name: str, metadata: Json | None = None, **fields: object) -> Json:
    api, _, namespaced = _KINDS[kind]
    place = {"name": name} | ({"namespace": "hypershift"} if namespaced else {})
    return {"apiVersion": api, "kind": kind, "metadata": place | (metadata or {}), **fields}
