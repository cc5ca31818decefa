"""How a hosted cluster's nodes get credentials for more registries: HyperShift's global pull secret."""

from __future__ import annotations

import base64
import json

from .. import Json
from ..kubernetes.api import Api
from .identity import create_namespaces
from .operator import digest, rolled_out, workload, workload_path

SECRETS, KEY = "/api/v1/namespaces/kube-system/secrets", ".dockerconfigjson"
ADDITIONAL, GLOBAL = f"{SECRETS}/additional-pull-secret", f"{SECRETS}/global-pull-secret"
# All that ARO HCP gives a new cluster.
_ORIGINAL = {"service.azurecr.example": {"auth": "b3JpZ2luYWw="}}
_SYNCER = "global-pull-secret-syncer"
_SYNCERS = workload_path("DaemonSet", "kube-system", _SYNCER)


def pull_secret(name: str, auths: Json) -> Json:
    data = {KEY: base64.b64encode(json.dumps({"auths": auths}).encode()).decode()}
    metadata = {"name": name}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "type": "kubernetes.io/dockerconfigjson",
        "metadata": metadata,
        "data": data,
    }


def auths_of(secret: Json) -> Json:
    try:
        return dict(json.loads(base64.b64decode(secret["data"][KEY]))["auths"])
    except (KeyError, ValueError):
        return {}


class GlobalPullSecret:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._published: Json | None = None
        create_namespaces(api, "openshift-config")
        api.create("/api/v1/namespaces/openshift-config/secrets", pull_secret("pull-secret", _ORIGINAL))
        self.sync()

    def sync(self) -> None:
        """The original wins for a registry that is in both."""
        additional = auths_of(self._api.get(ADDITIONAL))
        if additional == self._published:
            return
        merged, names = additional | _ORIGINAL, ["original-pull-secret"]
        if additional:
            self._api.apply(GLOBAL, pull_secret("global-pull-secret", merged), "hcco")
            names.append("global-pull-secret")
        else:
            self._api.delete(GLOBAL)
        volumes = [{"name": name, "secret": {"secretName": name}} for name in names]
        pod = {"tolerations": [{"operator": "Exists"}], "volumes": volumes}
        syncers = workload("DaemonSet", _SYNCER, {"name": _SYNCER}, pod, "5m 35Mi")
        seed = {"hypershift.openshift.io/globalps-config-hash": digest(merged)}
        syncers["spec"]["template"]["metadata"] = {"labels": {"name": _SYNCER} | seed}
        self._api.apply(_SYNCERS, syncers, "hcco")
        self._published = additional

    def on_nodes(self) -> Json | None:
        """What every kubelet has. None while that is changing."""
        return (self._published or {}) | _ORIGINAL if rolled_out(self._api.get(_SYNCERS)) else None
