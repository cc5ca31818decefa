"""A stand-in for `hypershift install`. Like the real one, it forgets each flag that it is not given."""

from __future__ import annotations

import argparse
import base64
import csv
import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

from .. import Json

VERSION = "openshift/hypershift: sandbox. Latest supported OCP: 4.22.0"
_DEFAULTS = {
    "hypershift-image": "hypershift-operator:latest",
    "image-pull-policy": "IfNotPresent",
    "private-platform": "None",
    "platform-monitoring": "None",
    "metrics-set": "Telemetry",
    "azure-private-secret-key": "credentials",
    "enable-dedicated-request-serving-isolation": "true",
    "enable-etcd-recovery": "true",
    "external-dns-image": "external-dns:1.2",
    "external-dns-interval": "1m",
}
_OTHERS = (
    *("azure-private-creds", "azure-private-secret", "azure-pls-resource-group", "azure-pls-subscription-id"),
    *("azure-pls-managed-identity-client-id", "pull-secret", "additional-trust-bundle", "limit-crd-install"),
    *("external-dns-provider", "external-dns-domain-filter", "external-dns-txt-owner-id", "external-dns-secret"),
    *("external-dns-credentials", "registry-overrides", "tech-preview-no-upgrade", "enable-size-tagging"),
    *("enable-uwm-telemetry-remote-write", "additional-operator-env-vars"),
)


def main() -> None:
    if sys.argv[1:2] == ["version"]:
        print(f"Client Version: {VERSION}")
        return
    objects = render(sys.argv[1:])
    with open(Path(os.environ["SANDBOX_DIR"], "hypershift-calls.jsonl"), "a") as log:
        print(json.dumps(sys.argv[1:]), file=log)
    command = [
        "oc",
        "apply",
        "--server-side",
        "--force-conflicts",
        "--field-manager=hypershift",
        "--validate=false",
        "-f-",
    ]
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
    sys.exit(subprocess.run(command, input=listed, text=True, check=False).returncode)


def render(arguments: list[str]) -> list[Json]:
    parser = argparse.ArgumentParser(prog="hypershift", allow_abbrev=False)
    parser.add_argument("command", choices=["install"])
    parser.add_argument("--hcp-egress-block-cidrs", dest="cidrs", action="append", default=[])
    for name in (*_DEFAULTS, *_OTHERS):
        parser.add_argument(f"--{name}", dest=name, default=_DEFAULTS.get(name))
    flags = vars(parser.parse_args(arguments))
    modes = [flags[f"azure-{name}"] for name in ("private-creds", "private-secret", "pls-managed-identity-client-id")]
    if flags["private-platform"] == "Azure" and (sum(map(bool, modes)) != 1 or not flags["azure-pls-resource-group"]):
        sys.exit("Error: --private-platform=Azure needs --azure-pls-resource-group and exactly one way to sign in")
    if flags["external-dns-provider"] and bool(flags["external-dns-credentials"]) == bool(flags["external-dns-secret"]):
        sys.exit("Error: exactly one of --external-dns-credentials and --external-dns-secret is needed")

    labels = {"openshift.io/cluster-monitoring": "true"} if flags["platform-monitoring"] != "None" else {}
    objects = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "hypershift", "labels": labels}}]
    stored = {
        "pull-secret": ("pull-secret", ".dockerconfigjson"),
        "azure-private-creds": ("hypershift-operator-azure-credentials", flags["azure-private-secret-key"]),
        "external-dns-credentials": ("external-dns-credentials", "credentials"),
    }
    for flag, (name, key) in stored.items():
        if flags[flag]:
            objects.append(
                _object("Secret", name, data={key: base64.b64encode(Path(flags[flag]).read_bytes()).decode()})
            )
    if bundle := flags["additional-trust-bundle"]:
        objects.append(_object("ConfigMap", "user-ca-bundle", data={"ca-bundle.crt": Path(bundle).read_text()}))
    return [*objects, *([_external_dns(flags)] if flags["external-dns-provider"] else []), _operator(flags)]


def _operator(flags: Json) -> Json:
    arguments = [
        *("run", "--namespace=$(MY_NAMESPACE)", "--pod-name=$(MY_NAME)", "--metrics-addr=:9000"),
        f"--enable-dedicated-request-serving-isolation={flags['enable-dedicated-request-serving-isolation']}",
        f"--enable-ocp-cluster-monitoring={str(flags['platform-monitoring'] == 'All').lower()}",
        *("--enable-ci-debug-output=false", f"--private-platform={flags['private-platform']}"),
        *(f"--hcp-egress-block-cidrs={each}" for each in flags["cidrs"]),
        *([f"--registry-overrides={flags['registry-overrides']}"] if flags["registry-overrides"] else []),
        "--cert-dir=/var/run/secrets/serving-cert",
        *(["--enable-uwm-telemetry-remote-write"] if flags["enable-uwm-telemetry-remote-write"] == "true" else []),
    ]
    variables = {
        "MY_NAMESPACE": "hypershift",
        "MY_NAME": "operator",
        "METRICS_SET": flags["metrics-set"],
        "CERT_ROTATION_SCALE": "24h0m0s",
        "KUBE_FEATURE_WatchListClient": "false",
        "CAPI_STORAGE_VERSION": "v1beta2",
        "HYPERSHIFT_FEATURESET": flags["tech-preview-no-upgrade"] == "true" and "TechPreviewNoUpgrade",
        "ENABLE_SIZE_TAGGING": flags["enable-size-tagging"] == "true" and "1",
        "ENABLE_ETCD_RECOVERY": flags["enable-etcd-recovery"] == "true" and "1",
        "PLATFORMS_INSTALLED": flags["limit-crd-install"],
        **dict(pair.split("=", 1) for pair in _pairs(flags["additional-operator-env-vars"] or "")),
    }
    volumes: list[Json] = [
        _mounted("serving-cert", "manager-serving-cert"),
        {"name": "trusted-ca-bundle", "emptyDir": {}},
    ]
    if flags["additional-trust-bundle"]:
        volumes.append({"name": "trusted-ca", "configMap": {"name": "user-ca-bundle"}})
    if flags["private-platform"] == "Azure":
        variables["AZURE_RESOURCE_GROUP"] = flags["azure-pls-resource-group"]
        if client := flags["azure-pls-managed-identity-client-id"]:
            variables |= {"AZURE_PLS_CLIENT_ID": client, "AZURE_SUBSCRIPTION_ID": flags["azure-pls-subscription-id"]}
        else:
            variables["AZURE_CREDENTIALS_FILE"] = f"/etc/azure-provider/{flags['azure-private-secret-key']}"
            volumes.append(
                _mounted("azure-credentials", flags["azure-private-secret"] or "hypershift-operator-azure-credentials")
            )
    container = {
        "image": flags["hypershift-image"],
        "imagePullPolicy": flags["image-pull-policy"],
        "args": arguments,
        "env": [{"name": name, "value": value} for name, value in variables.items() if value],
    }
    return _deployment("operator", container, volumes)


def _external_dns(flags: Json) -> Json:
    owner = flags["external-dns-txt-owner-id"] or uuid.uuid4()
    named = [f"--{name}={flags[f'external-dns-{name}']}" for name in ("domain-filter", "provider", "interval")]
    container = {"image": flags["external-dns-image"], "args": ["--source=service", *named, f"--txt-owner-id={owner}"]}
    return _deployment(
        "external-dns", container, [_mounted("credentials", flags["external-dns-secret"] or "external-dns-credentials")]
    )


def _deployment(name: str, container: Json, volumes: list[Json]) -> Json:
    pod = {"containers": [{"name": name, **container}], "volumes": volumes}
    template = {"metadata": {"labels": {"name": name}}, "spec": pod}
    document = _object(
        "Deployment", name, spec={"replicas": 1, "selector": {"matchLabels": {"name": name}}, "template": template}
    )
    document["metadata"]["annotations"] = {"hypershift.openshift.io/install-cli-version": VERSION}
    return document | {"apiVersion": "apps/v1"}


def _pairs(text: str) -> list[str]:
    """As pflag splits a map."""
    return [text.strip('"')] if text.count("=") == 1 else next(csv.reader([text]))


def _mounted(name: str, secret: str) -> Json:
    return {"name": name, "secret": {"secretName": secret}}


def _object(kind: str, name: str, **fields: object) -> Json:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": "hypershift"}, **fields}
