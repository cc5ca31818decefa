# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The Cluster API Machines of one node pool. A Machine that is deleted is drained, and its pool makes another."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ..background import running
from ..context import Context
from ..kubernetes.api import Api
from ..kubernetes.machines import NODES, Group


@contextmanager
def cluster_api(context: Context, management: Api, namespace: str, guest: Api, group: Group) -> Iterator[None]:
    path = f"/apis/cluster.x-k8s.io/v1beta1/namespaces/{namespace}/machines"
    for name in (machine.name for machine in group.machines):
        metadata = {"name": name, "finalizers": ["machine.cluster.x-k8s.io"]}
        kind = {"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "Machine"}
        management.request("POST", path, kind | {"metadata": metadata, "status": {"nodeRef": {"name": name}}})
        notes = {"cluster.x-k8s.io/machine": name, "cluster.x-k8s.io/cluster-namespace": namespace}
        guest.patch(f"{NODES}/{name}", {"metadata": {"annotations": notes}})

    def reconcile() -> None:
        going = [each["metadata"]["name"] for each in management.items(path) if "deletionTimestamp" in each["metadata"]]
        for name in going:
            with context.lock:
                vm = next((each for each in group.machines if each.name == name), None)
                if vm:
                    vm.leaving_since = vm.leaving_since or context.now()
            if not vm:
                management.patch(f"{path}/{name}", {"metadata": {"finalizers": None}})

    try:
        with running(context, reconcile):
            yield
    finally:
        for each in management.items(path):
            management.patch(f"{path}/{each['metadata']['name']}", {"metadata": {"finalizers": None}})
        management.delete(path)
