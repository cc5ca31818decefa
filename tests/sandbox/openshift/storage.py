"""A CSI driver whose volumes, like EBS's, stay in the zone of the node that first asked for them."""

from __future__ import annotations

from ..kubernetes.api import Api

ZONE = "topology.kubernetes.io/zone"
_DRIVER = "ebs.csi.aws.com"


def add_class(api: Api) -> None:
    metadata = {"name": "gp3-csi", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}
    body = {"metadata": metadata, "provisioner": _DRIVER, "volumeBindingMode": "WaitForFirstConsumer"}
    api.create("/apis/storage.k8s.io/v1/storageclasses", body)


def provision(api: Api) -> None:
    for event, claim in api.watch("/api/v1/persistentvolumeclaims"):
        metadata, spec = claim["metadata"], claim["spec"]
        name, node = f"pvc-{metadata['uid']}", metadata.get("annotations", {}).get("volume.kubernetes.io/selected-node")
        if event == "DELETED":
            api.delete(f"/api/v1/persistentvolumes/{name}")
        elif node and "volumeName" not in spec and (found := api.get(f"/api/v1/nodes/{node}")):
            zone = {"key": ZONE, "operator": "In", "values": [found["metadata"]["labels"][ZONE]]}
            volume = {
                "accessModes": spec["accessModes"],
                "capacity": spec["resources"]["requests"],
                "storageClassName": spec["storageClassName"],
                "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")},
                "csi": {"driver": _DRIVER, "volumeHandle": name},
                "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [zone]}]}},
            }
            api.create("/api/v1/persistentvolumes", {"metadata": {"name": name}, "spec": volume})
