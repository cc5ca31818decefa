# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether a cluster can be given nodes from an image, and what of it goes into one."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterator
from datetime import UTC, datetime

from .._clients.kube import (
    CLUSTER_VERSIONS,
    CONFIG_MAPS,
    IMAGE_MIRRORS,
    INFRASTRUCTURES,
    MACHINE_CONFIGS,
    NAMESPACES,
    SECRETS,
    Kube,
    Resource,
    secret_value,
)
from .._clients.kube_rights import Right, rights_check
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.text import timestamp
from .._core.versions import Version
from .._kube_objects.nodes import labels_of
from .joiner import CONFIG, cluster_pull_secret

SUPPORTED = Rule(
    "cluster_supported", "The cluster is OpenShift 4.17 or later, on a platform that takes nodes from an image."
)
ARCHITECTURE = Rule("architecture", "The cluster can have workers of the image's architecture.")
SSH_KEY = Rule("ssh_key", "An SSH key is given, or the cluster's workers have one.")
BUILD_RIGHTS = Rule(
    "build_rights", "The Kubernetes user may make the namespace and the role that `oc` builds with.", about_caller=True
)

_PLATFORMS = {"BareMetal": 17, "VSphere": 17, "None": 17, "External": 17, "Nutanix": 19}
_MIXED = {"amd64", "arm64"}
_PROXIES = Resource("proxies", "config.openshift.io")
_BINDINGS = Resource("clusterrolebindings", "rbac.authorization.k8s.io")


class TargetCluster:
    def __init__(self, kube: Kube) -> None:
        self._kube = kube
        self._release, self._infrastructure = (
            kube.get(CLUSTER_VERSIONS, "version"),
            kube.get(INFRASTRUCTURES, "cluster"),
        )
        self.version = Version.of(dig(self._release, "status", "desired", "version"))
        # The installer goes by the spec, not by the status.
        self.platform: str = dig(self._infrastructure, "spec", "platformSpec", "type") or ""

    def supported(self, *, pxe: bool = False) -> Check:
        if not self._release:
            return SUPPORTED.failed(f"{self._kube.server} is not an OpenShift 4 cluster.", "Check the kubeconfig.")
        if dig(self._infrastructure, "status", "controlPlaneTopology") == "External":
            return SUPPORTED.failed(
                "This cluster has a hosted control plane, whose nodes come from pools.", "Use the module nodepool."
            )
        if self.platform not in _PLATFORMS:
            summary = f"The cluster's platform is {self.platform or 'not set'}, not one of {', '.join(_PLATFORMS)}."
            return SUPPORTED.failed(summary, "Add nodes with a MachineSet.")
        if self.version < (oldest := Version(4, max(_PLATFORMS[self.platform], 18 if pxe else 0), 0)):
            return SUPPORTED.failed(
                f"The cluster is OpenShift {self.version.series}, and this needs {oldest.series}.", "Upgrade it first."
            )
        return SUPPORTED.passed(f"The cluster is OpenShift {self.version.series} on platform {self.platform}.")

    def build_checks(self, config: Json, nodes: list[Json]) -> Iterator[Check]:
        masters = [labels_of(node) for node in nodes if "node-role.kubernetes.io/master" in labels_of(node)]
        own, wanted = next((each.get("kubernetes.io/arch") for each in masters), None), config.get("cpuArchitecture")
        if wanted and wanted != own and not {wanted, own} <= _MIXED:
            yield ARCHITECTURE.failed(
                f"A cluster on {own} cannot be given {wanted} workers.", "Only amd64 and arm64 mix."
            )
        elif (wanted or own) in ("ppc64le", "s390x") and self.platform != "None":
            yield ARCHITECTURE.failed(
                f"An image for {wanted or own} works only on platform None.", "Add the nodes another way."
            )
        if "sshKey" not in config:
            yield SSH_KEY.read(self._own_key)
        rights = (Right("create", kind) for kind in (NAMESPACES, _BINDINGS))
        yield rights_check(BUILD_RIGHTS, self._kube, "run the build, whose role can read every Secret", rights)

    def inputs(self) -> Json:
        """All that the installer copies from the cluster, and so makes an image stale when it changes."""
        kube = self._kube
        return {
            "cluster": dig(self._release, "spec", "clusterID"),
            "release": dig(self._release, "status", "desired", "image"),
            "pull secret": (cluster_pull_secret(kube) or b"").hex(),
            "proxy": dig(kube.get(_PROXIES, "cluster"), "spec"),
            "trust bundle": dig(kube.get(CONFIG_MAPS.within(CONFIG), "user-ca-bundle"), "data"),
            "mirrors": [each["spec"] for kind in IMAGE_MIRRORS if kube.serves(kind) for each in kube.items(kind)],
        }

    def token_expiry(self) -> str | None:
        """A new image has 24 to 48 hours, since a build uses the stored token while that has a day left."""
        secret = self._kube.get(SECRETS.within(CONFIG), "agent-auth-token")
        try:
            if noted := dig(secret, "metadata", "annotations", "expiresAt"):
                moment = datetime.fromisoformat(noted)
            else:
                claims = (secret_value(secret, "agentAuthToken") or b"").split(b".")[1]
                moment = datetime.fromtimestamp(json.loads(base64.urlsafe_b64decode(claims + b"=="))["exp"], UTC)
        except (ValueError, LookupError, TypeError):
            return None
        return timestamp(moment)

    def _own_key(self) -> Check:
        users = dig(self._kube.get(MACHINE_CONFIGS, "99-worker-ssh"), "spec", "config", "passwd", "users") or []
        if any(user.get("sshAuthorizedKeys") for user in users):
            return SSH_KEY.passed("The new nodes get the SSH key of the cluster's workers.")
        return SSH_KEY.failed("The cluster's workers have no SSH key, and the build needs one.", "Give ssh_key.")
