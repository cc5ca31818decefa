"""The agents on each managed cluster that act on its ManagedServiceAccounts and ManifestWorks."""

from __future__ import annotations

import re
import threading
import time
from datetime import datetime

from .. import Json
from ..background import set_on_change
from ..context import Context
from ..kubernetes.api import Api, eventually, timestamp
from ..kubernetes.cluster import Cluster
from ..openshift.identity import create_namespaces
from ..openshift.updates import condition

AGENT_NAMESPACE = "open-cluster-management-agent-addon"
ACCOUNTS = "/apis/authentication.open-cluster-management.io/v1beta1/namespaces/{}/managedserviceaccounts"
WORKS = "/apis/work.open-cluster-management.io/v1/namespaces/{}/manifestworks"
# Simulated seconds. The roles come later than the token.
SECONDS_TO_TOKEN, SECONDS_TO_APPLY = 3, 9
_WATCHED = [path.replace("/namespaces/{}", "") for path in (ACCOUNTS, WORKS)]
_CLEANUP = "cluster.open-cluster-management.io/manifest-work-cleanup"
_SERVICE_ACCOUNTS = f"/api/v1/namespaces/{AGENT_NAMESPACE}/serviceaccounts"


class Agents:
    def __init__(self, context: Context, hub: Api, managed: dict[str, Cluster]) -> None:
        self._context, self._hub, self._managed = context, hub, managed
        self._seen: dict[tuple[str, int], float] = {}
        # What is on the clusters: the accounts by cluster and name, and each ManifestWork's objects by its uid.
        self._accounts: set[tuple[str, str]] = set()
        self._applied: dict[str, set[str]] = {}
        changed = threading.Event()
        set_on_change(context, hub, changed, *_WATCHED)
        context.reconcile(self._sync, lambda: hub.written, changed)

    def settle(self) -> None:
        eventually(lambda: not self._accounts and not self._applied, "the hub's agents")

    def _sync(self) -> None:
        accounts, works = map(self._hub.items, _WATCHED)
        for kind, every in ((self._account, accounts), (self._work, works)):
            for each in every:
                if cluster := self._managed.get(each["metadata"]["namespace"]):
                    kind(cluster.api, each)
        wanted = {(each["metadata"]["namespace"], each["metadata"]["name"]) for each in accounts}
        for cluster_name, name in self._accounts - wanted:
            self._managed[cluster_name].api.delete(f"{_SERVICE_ACCOUNTS}/{name}")
            self._hub.delete(f"/api/v1/namespaces/{cluster_name}/secrets/{name}")
        self._accounts &= wanted

    def _is_due(self, found: Json, seconds: float) -> bool:
        key = (found["metadata"]["uid"], found["metadata"]["generation"])
        return self._context.now() >= self._seen.setdefault(key, self._context.now()) + seconds

    def _account(self, api: Api, account: Json) -> None:
        """The token is replaced when a fifth of its life is left."""
        namespace, name = account["metadata"]["namespace"], account["metadata"]["name"]
        parts = re.findall(r"(\d+)([hms])", account["spec"]["rotation"].get("validity", "8640h"))
        life = sum(int(number) * {"h": 3600, "m": 60, "s": 1}[unit] for number, unit in parts)
        end = account.get("status", {}).get("expirationTimestamp")
        is_fresh = end and datetime.fromisoformat(end).timestamp() - time.time() > life / 5
        if is_fresh or not self._is_due(account, SECONDS_TO_TOKEN):
            return
        create_namespaces(api, AGENT_NAMESPACE)
        self._accounts.add((namespace, name))
        api.create(_SERVICE_ACCOUNTS, {"metadata": {"name": name}})
        issued = api.request("POST", f"{_SERVICE_ACCOUNTS}/{name}/token", {"spec": {"expirationSeconds": life}})[
            "status"
        ]
        secret = {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": name},
            "stringData": {"token": issued["token"]},
        }
        self._hub.apply(f"/api/v1/namespaces/{namespace}/secrets/{name}", secret, "agent")
        status = {
            "conditions": [condition("SecretCreated", True), condition("TokenReported", True)],
            "expirationTimestamp": issued["expirationTimestamp"],
            "tokenSecretRef": {"name": name, "lastRefreshTimestamp": timestamp()},
        }
        self._hub.patch(f"{ACCOUNTS.format(namespace)}/{name}/status", {"status": status})

    def _work(self, api: Api, work: Json) -> None:
        metadata = work["metadata"]
        path, uid = f"{WORKS.format(metadata['namespace'])}/{metadata['name']}", metadata["uid"]
        if "deletionTimestamp" in metadata:
            for address in self._applied.get(uid, ()):
                api.delete(address)
            self._hub.patch(path, {"metadata": {"finalizers": None}})
            self._applied.pop(uid, None)
            return
        observed = [each["observedGeneration"] for each in work.get("status", {}).get("conditions", [])]
        if metadata["generation"] in observed or not self._is_due(work, SECONDS_TO_APPLY):
            return
        if not self._hub.patch(path, {"metadata": {"finalizers": [_CLEANUP]}}):
            return
        manifests = {_address(each): each for each in work["spec"]["workload"]["manifests"]}
        for address in self._applied.get(uid, set()) - manifests.keys():
            api.delete(address)
        self._applied[uid] = set(manifests)
        for address, manifest in manifests.items():
            api.apply(address, manifest, "work-agent")
        states = [
            condition(kind, True) | {"observedGeneration": metadata["generation"]} for kind in ("Applied", "Available")
        ]
        self._hub.patch(f"{path}/status", {"status": {"conditions": states}})


def _address(manifest: Json) -> str:
    namespace = manifest["metadata"].get("namespace")
    scope = f"namespaces/{namespace}/" if namespace else ""
    return f"/apis/{manifest['apiVersion']}/{scope}{manifest['kind'].lower()}s/{manifest['metadata']['name']}"
