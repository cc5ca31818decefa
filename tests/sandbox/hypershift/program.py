"""A stand-in for `hypershift install`. Like the real one, it forgets each flag that it is not given."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from .. import Json
from .manifests import manifests, version_line

# The variable that makes it the program of another release: 4.21 or 5.1.
RELEASE_VARIABLE, RELEASE = "SANDBOX_HYPERSHIFT_RELEASE", "4.22"
_DEFAULTS = {
    "hypershift-image": "hypershift-operator:latest",
    "image-pull-policy": "IfNotPresent",
    "private-platform": "None",
    "metrics-set": "Telemetry",
    "azure-private-secret-key": "credentials",
    "external-dns-image": "external-dns:1.2",
    "external-dns-interval": "1m",
}
_TEXTS = (
    *("azure-private-creds", "azure-private-secret", "azure-pls-resource-group", "azure-pls-subscription-id"),
    *("azure-pls-managed-identity-client-id", "pull-secret", "additional-trust-bundle", "limit-crd-install"),
    *("external-dns-provider", "external-dns-domain-filter", "external-dns-txt-owner-id", "external-dns-secret"),
    *("external-dns-credentials", "external-dns-role-arn", "external-dns-aws-zones-cache-duration"),
    *("registry-overrides", "platform-monitoring", "additional-operator-env-vars"),
)
_ON = ("enable-dedicated-request-serving-isolation", "enable-etcd-recovery", "enable-conversion-webhook")
_OFF = (
    *("tech-preview-no-upgrade", "enable-size-tagging", "enable-uwm-telemetry-remote-write", "development"),
    *("enable-validating-webhook", "enable-defaulting-webhook", "enable-admin-rbac-generation", "slos-alerts"),
    *("disable-capi-migration", "disable-capi-conversion-webhook"),
)
_RANGES = "hcp-egress-block-cidrs"
# How the names of the flags begin that a release does not have yet.
_LACKS: dict[str, tuple[str, ...]] = {"5.1": (), "4.22": ("disable-capi-", _RANGES, "external-dns-role-arn")}
_LACKS["4.21"] = (*_LACKS["4.22"], "azure-p")


def main() -> None:
    release = os.environ.get(RELEASE_VARIABLE, RELEASE)
    if sys.argv[1:2] == ["version"]:
        print(f"Client Version: {version_line(release)}")
        return
    objects = render(sys.argv[1:], release)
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


def render(arguments: list[str], release: str = RELEASE) -> list[Json]:
    flags = _parse(arguments, release)
    modes = [flags[f"azure-{name}"] for name in ("private-creds", "private-secret", "pls-managed-identity-client-id")]
    if flags["private-platform"] == "Azure" and (sum(map(bool, modes)) != 1 or not flags["azure-pls-resource-group"]):
        sys.exit("Error: --private-platform=Azure needs --azure-pls-resource-group and exactly one way to sign in")
    if flags["external-dns-provider"]:
        if sum(bool(flags[f"external-dns-{name}"]) for name in ("credentials", "secret", "role-arn")) != 1:
            sys.exit("Error: --external-dns-provider needs exactly one way to sign in")
        if not flags["external-dns-domain-filter"]:
            sys.exit("Error: --external-dns-provider needs --external-dns-domain-filter")
        if flags["external-dns-aws-zones-cache-duration"] and flags["external-dns-provider"] != "aws":
            sys.exit("Error: --external-dns-aws-zones-cache-duration needs --external-dns-provider=aws")
    return manifests(flags, release)


def _parse(arguments: list[str], release: str) -> Json:
    parser = argparse.ArgumentParser(prog="hypershift", allow_abbrev=False)
    parser.add_argument("command", choices=["install"])
    switch = {"nargs": "?", "const": True, "type": "true".__eq__}
    options: dict[str, Json] = {
        **{name: {"default": _DEFAULTS.get(name)} for name in (*_DEFAULTS, *_TEXTS)},
        **{name: {"default": name in _ON, **switch} for name in (*_ON, *_OFF)},
        _RANGES: {"default": [], "action": "append"},
    }
    for name, option in options.items():
        if name.startswith(_LACKS[release]):
            parser.set_defaults(**{name: option["default"]})
        else:
            parser.add_argument(f"--{name}", dest=name, **option)
    return vars(parser.parse_args(arguments))
