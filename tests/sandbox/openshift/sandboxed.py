"""The Operator Lifecycle Manager, as far as one package goes, and the sandboxed containers operator."""

from __future__ import annotations

import base64
import json
import secrets
import threading

from .. import Json
from ..background import only, set_on_change
from ..context import Context
from ..kubernetes.api import Api, timestamp
from . import crds
from .global_pull_secret import ADDITIONAL, GlobalPullSecret
from .identity import create_namespaces
from .operator import rolled_out, workload, workload_path

NAMESPACE, PACKAGE = "openshift-sandboxed-containers-operator", "sandboxed-containers-operator"
CSV = f"{PACKAGE}.v1.13.1"
OLM = f"/apis/operators.coreos.com/v1alpha1/namespaces/{NAMESPACE}"
GROUPS = f"/apis/operators.coreos.com/v1/namespaces/{NAMESPACE}/operatorgroups"
CATALOGS = "/apis/operators.coreos.com/v1alpha1/namespaces/openshift-marketplace/catalogsources"
CONFIGS = "/apis/kataconfiguration.openshift.io/v1/kataconfigs"
CLASSES = "/apis/node.k8s.io/v1/runtimeclasses"
ROLE, STATE = "node-role.kubernetes.io/kata-oc", "kataconfiguration.openshift.io/kata-ds-rpm-install"
_FINALIZER = "kataconfiguration.openshift.io/finalizer"
_SPACE = f"/api/v1/namespaces/{NAMESPACE}"
_MANAGER = workload_path("Deployment", NAMESPACE, "controller-manager")
REGISTRY = "registry.redhat.io"
_RETRY = "operatorframework.io/bundle-unpack-min-retry-interval"
# OLM's are ten minutes, and what that annotation says.
SECONDS_TO_UNPACK, SECONDS_TO_RETRY = 20, 2


class Sandboxed:
    def __init__(self, context: Context, auth: str = "") -> None:
        self._context, self._turn = context, threading.Lock()
        self._api: Api | None = None
        self._changed = threading.Event()
        self._pull_secret: GlobalPullSecret
        # When the Job that unpacks the operator's bundle began, and when it failed. It outlasts its Subscription.
        self._unpack_began: float | None = None
        self._unpack_failed: float | None = None
        # The one credential that Red Hat's registry accepts, and the file in which a customer has it.
        self.auth = auth or base64.b64encode(f"customer:{secrets.token_hex(16)}".encode()).decode()
        self.pull_secret_file = context.folder / "red-hat-pull-secret.json"
        auths = {name: {"auth": self.auth} for name in ("quay.io", REGISTRY)}
        self.pull_secret_file.write_text(json.dumps({"auths": auths}))

    @property
    def api(self) -> Api:
        assert self._api
        return self._api

    def install(self, api: Api) -> None:
        kinds = ("subscriptions", "operatorgroups", "clusterserviceversions", "catalogsources")
        crds.install(api, [f"{kind}.operators.coreos.com" for kind in kinds], None)
        create_namespaces(api, "openshift-marketplace")
        serving = {"status": {"connectionState": {"lastObservedState": "READY"}}}
        api.create(CATALOGS, _olm("CatalogSource", "redhat-operators") | serving)
        self._pull_secret = GlobalPullSecret(api)
        self._api = api
        set_on_change(self._context, api, self._changed, only(ADDITIONAL), only(_SPACE))
        self._context.repeat(self._sync, max(self._context.pace / 2, 0.4))

    def reset(self) -> None:
        if not self._api:
            return
        with self._turn:
            self._unpack_began = self._unpack_failed = None
            self.api.delete(ADDITIONAL)
            self._pull_secret.sync()
            for config in self.api.get(CONFIGS).get("items", []):
                path = f"{CONFIGS}/{config['metadata']['name']}"
                self.api.patch(path, {"metadata": {"finalizers": None}})
                self.api.delete(path)
            self.api.delete(CLASSES)
            if self.api.get(_SPACE):
                workloads = [workload_path(kind, NAMESPACE) for kind in ("Deployment", "ReplicaSet", "DaemonSet")]
                olm = [f"{OLM}/subscriptions", f"{OLM}/clusterserviceversions", GROUPS]
                for path in (*olm, *workloads, *(f"{_SPACE}/{kind}" for kind in ("pods", "configmaps", "events"))):
                    self.api.delete(path, gracePeriodSeconds=0)
                self.api.delete(_SPACE)
                # Kubernetes' own controller would take five seconds more.
                ending: Json = self.api.get(_SPACE) | {"spec": {"finalizers": []}}
                self.api.request("PUT", f"{_SPACE}/finalize", ending, ignore=(400, 404, 409))

    def _sync(self) -> None:
        self._changed.clear()
        with self._turn:
            self._pull_secret.sync()
            has_namespace = self.api.get(_SPACE).get("status", {}).get("phase") == "Active"
            if has_namespace and self._manage():
                for config in self.api.items(CONFIGS):
                    self._reconcile(config)
        if not has_namespace:
            self._changed.wait(10)

    def _manage(self) -> bool:
        """Whether the operator runs."""
        api, path = self.api, f"{OLM}/clusterserviceversions/{CSV}"
        for subscription in api.items(f"{OLM}/subscriptions"):
            spec, own = subscription["spec"], f"{OLM}/subscriptions/{subscription['metadata']['name']}/status"
            if (spec["name"], spec["channel"]) != (PACKAGE, "stable") or not api.get(f"{CATALOGS}/{spec['source']}"):
                message = f"constraints not satisfiable: no operators found in channel {spec['channel']}"
                api.patch(own, _conditions(ResolutionFailed=("ConstraintsNotSatisfiable", message)))
            elif len(groups := api.items(GROUPS)) == 1 and not api.get(path) and self._unpacked(own, groups[0]):
                if not api.get(CONFIGS):
                    crds.install(api, ["kataconfigs.kataconfiguration.openshift.io"], self._context.upstream)
                api.create(
                    f"{OLM}/clusterserviceversions",
                    _olm("ClusterServiceVersion", CSV) | {"status": {"phase": "Installing"}},
                )
                api.patch(own, {"status": {"installedCSV": CSV, "conditions": None}})
        if not (version := api.get(path)):
            api.delete(_MANAGER)
            return False
        if not (manager := api.get(_MANAGER)):
            api.create(_MANAGER.rpartition("/")[0], workload("Deployment", "controller-manager", {"app": "osc"}, {}))
        elif rolled_out(manager) and version["status"]["phase"] != "Succeeded":
            api.patch(f"{path}/status", {"status": {"phase": "Succeeded"}})
        return bool(version["status"]["phase"] == "Succeeded")

    def _unpacked(self, status_path: str, group: Json) -> bool:
        """A kubelet pulls the bundle. A Job that has failed is made again only if the OperatorGroup asks for that."""
        now, retries = self._context.now(), _RETRY in group["metadata"].get("annotations", {})
        if not self._unpack_began or (self._unpack_failed and retries and now > self._unpack_failed + SECONDS_TO_RETRY):
            self._unpack_began, self._unpack_failed = now, None
        if (auths := self._pull_secret.on_nodes()) is None:
            # The real deadline is far longer than a DaemonSet's rollout, which takes real time here.
            self._unpack_began = now
        elif not self._unpack_failed and auths.get(REGISTRY, {}).get("auth") == self.auth:
            return True
        if now > self._unpack_began + SECONDS_TO_UNPACK:
            self._unpack_failed = self._unpack_failed or now
        said = {"BundleUnpacking": ("UnpackingInProgress", "")}
        # Only success takes a condition away.
        if self._unpack_failed or "BundleUnpackFailed" in str(self.api.get(status_path).get("status")):
            message = "Reason: DeadlineExceeded, and Message: Job was active longer than specified deadline"
            said["BundleUnpackFailed"] = ("BundleUnpackFailed", f"bundle unpacking failed. {message}")
        self.api.patch(status_path, _conditions(**said))
        return False

    def _reconcile(self, config: Json) -> None:
        api, path = self.api, f"{CONFIGS}/{config['metadata']['name']}"
        selector = (config["spec"].get("kataConfigPoolSelector") or {}).get("matchLabels", {})
        nodes = {node["metadata"]["name"]: node["metadata"]["labels"] for node in api.items("/api/v1/nodes")}
        own = {name: labels for name, labels in nodes.items() if selector.items() <= labels.items()}
        if "deletionTimestamp" in config["metadata"]:
            if any(pod["spec"].get("runtimeClassName") == "kata" for pod in api.items("/api/v1/pods")):
                self._report(config, own, "BlockedByExistingKataPods")
                return
            api.delete(workload_path("DaemonSet", NAMESPACE, "osc-rpm-install"))
            if not self._run("uninstall", own):
                self._report(config, own, "Uninstalling")
                return
            for name in own:
                self._label(name, {ROLE: None, STATE: None})
            api.delete(workload_path("DaemonSet", NAMESPACE, "osc-rpm-uninstall"))
            api.delete(f"{CLASSES}/kata")
            api.patch(path, {"metadata": {"finalizers": None}})
            return
        if not config["metadata"].get("finalizers"):
            api.patch(path, {"metadata": {"finalizers": [_FINALIZER]}})
        for name, labels in nodes.items():
            if (name in own) != (ROLE in labels):
                self._label(name, {ROLE: "" if name in own else None})
        if done := self._run("install", own):
            scheduling = {"nodeSelector": {ROLE: ""}}
            overhead = {"podFixed": {"cpu": "250m", "memory": "350Mi"}}
            if not api.get(f"{CLASSES}/kata"):
                api.create(
                    CLASSES,
                    {"metadata": {"name": "kata"}, "handler": "kata", "scheduling": scheduling, "overhead": overhead},
                )
        self._report(config, own, "" if done else "Installing")

    def _run(self, action: str, nodes: dict[str, Json]) -> bool:
        """A node gets on only while the DaemonSet, which tolerates nothing, has a pod there."""
        name = f"osc-rpm-{action}"
        if not self.api.get(workload_path("DaemonSet", NAMESPACE, name)):
            daemons = workload("DaemonSet", name, {"name": name}, {"nodeSelector": {ROLE: ""}})
            self.api.create(workload_path("DaemonSet", NAMESPACE), daemons)
        pods = self.api.items(f"{_SPACE}/pods?labelSelector=name={name}&fieldSelector=status.phase=Running")
        working = {pod["spec"]["nodeName"] for pod in pods}
        waiting, busy, done = f"waiting_to_{action}", f"{action}ing", f"{action}ed"
        for node, labels in nodes.items():
            state = labels.get(STATE)
            if state not in (waiting, busy, done):
                self._label(node, {STATE: waiting})
            elif node in working and state != done:
                self._label(node, {STATE: busy if state == waiting else done})
        return all(labels.get(STATE) == done for labels in nodes.values())

    def _label(self, node: str, labels: Json) -> None:
        self.api.patch(f"/api/v1/nodes/{node}", {"metadata": {"labels": labels}})

    def _report(self, config: Json, nodes: dict[str, Json], reason: str) -> None:
        installed = sorted(name for name, labels in nodes.items() if labels.get(STATE) == "installed")
        counts = {"nodeCount": len(nodes), "readyNodeCount": len(installed), "installed": installed}
        status = config.get("status", {})
        if (status.get("kataNodes"), status.get("conditions", [{}])[0].get("reason")) != (counts, reason):
            progress = {"type": "InProgress", "status": str(bool(reason)), "reason": reason, "message": ""}
            patch = {"kataNodes": counts, "conditions": [progress | {"lastTransitionTime": timestamp()}]}
            self.api.patch(f"{CONFIGS}/{config['metadata']['name']}/status", {"status": patch})


def _conditions(**said: tuple[str, str]) -> Json:
    """Each with its reason and message."""
    entries = [{"type": kind, "status": "True", "reason": why, "message": text} for kind, (why, text) in said.items()]
    return {"status": {"conditions": entries}}


def _olm(kind: str, name: str) -> Json:
    return {"apiVersion": "operators.coreos.com/v1alpha1", "kind": kind, "metadata": {"name": name}}
