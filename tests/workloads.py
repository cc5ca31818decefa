"""An application in a sandbox cluster, and a watch on how many of its pods serve."""

import threading
from contextlib import contextmanager

from sandbox.kubernetes.api import eventually
from sandbox.kubernetes.kubelets import FAILS_ON, STARTS_IN, serves
from sandbox.openshift.operator import rolled_out, workload, workload_path

PODS = "/api/v1/namespaces/default/pods"
JOBS = "/apis/batch/v1/namespaces/default/jobs"
ROUTERS = "/api/v1/namespaces/openshift-ingress/pods"
BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"


class Apps:
    def __init__(self, api):
        self.api = api

    def deploy(self, name="shop", replicas=3, min_available=None, fails_on=None, requests="1m 10Mi", **pod):
        body = workload("Deployment", name, {"app": name}, pod, requests, replicas=replicas)
        body["spec"]["template"]["metadata"]["annotations"] = {STARTS_IN: "3", FAILS_ON: fails_on or "nothing"}
        self.api.create(workload_path("Deployment", "default"), body)
        eventually(lambda: rolled_out(self.api.get(workload_path("Deployment", "default", name))), name)
        if min_available:
            spec = {"selector": {"matchLabels": {"app": name}}, "minAvailable": min_available}
            self.api.create(BUDGETS, {"metadata": {"name": name}, "spec": spec})
            eventually(lambda: self.api.get(f"{BUDGETS}/{name}")["status"]["expectedPods"], "the budget")

    def nodes(self, name="shop"):
        return {pod["spec"]["nodeName"] for pod in self.api.items(f"{PODS}?labelSelector=app={name}") if serves(pod)}

    @contextmanager
    def watching(self, path=f"{PODS}?labelSelector=app=shop"):
        """Yields a list that gets the number of serving pods after every event."""
        listed = self.api.request("GET", path)
        pods = {pod["metadata"]["uid"]: serves(pod) for pod in listed["items"]}
        counts, ended = [sum(pods.values())], threading.Event()

        def follow():
            version = listed["metadata"]["resourceVersion"]
            while not ended.is_set():
                for event, pod in self.api.watch(path, version, seconds=1):
                    version, pods[pod["metadata"]["uid"]] = (
                        pod["metadata"]["resourceVersion"],
                        event != "DELETED" and serves(pod),
                    )
                    counts.append(sum(pods.values()))

        thread = threading.Thread(target=follow)
        thread.start()
        try:
            yield counts
        finally:
            ended.set()
            thread.join()

    def clear(self):
        for path in (BUDGETS, JOBS, *(workload_path(kind, "default") for kind in ("Deployment", "ReplicaSet")), PODS):
            self.api.delete(path, gracePeriodSeconds=0, propagationPolicy="Background")
