"""Why a pod of the HyperShift operator or of its external-dns does not come up."""

from __future__ import annotations

import base64
import re

import yaml

from .. import Json
from ..kubernetes.api import Api

_REPOSITORIES = ("hypershift-operator", "external-dns")


def failing_status(api: Api, pod: Json) -> Json | None:
    """The status that its kubelet reports a few minutes later, or None for a pod that runs."""
    if pod["spec"].get("priorityClassName") != "hypershift-operator":
        return None
    container = pod["spec"]["containers"][0]
    image = container["image"]
    state: Json = {"name": container["name"], "image": image, "imageID": "", "ready": False, "restartCount": 0}
    if not re.fullmatch(r"\w[\w./:@-]*", image):
        waiting = {"reason": "InvalidImageName", "message": f'Failed to apply default image tag "{image}"'}
    elif re.split("[:@]", image.rpartition("/")[2])[0] not in _REPOSITORIES:
        waiting = {"reason": "ImagePullBackOff", "message": f'Back-off pulling image "{image}": manifest unknown'}
    elif said := last_words(api, pod["spec"]):
        waiting = {"reason": "CrashLoopBackOff", "message": "back-off 2m40s restarting failed container"}
        state |= {"restartCount": 5, "lastState": {"terminated": {"exitCode": 1, "reason": "Error", "message": said}}}
    else:
        return None
    return {
        "phase": "Running" if state["restartCount"] else "Pending",
        "conditions": [{"type": "Ready", "status": "False"}],
        "containerStatuses": [state | {"state": {"waiting": waiting}}],
    }


def last_words(api: Api, spec: Json) -> str | None:
    """What the program prints before it exits."""
    container = spec["containers"][0]
    if "--private-platform=Azure" in container["args"] and re.search(r":4\.(1\d|2[01])\b", container["image"]):
        return 'Unsupported private platform: "Azure"\n'
    if "--provider=azure" in container["args"]:
        config = mounted_file(api, spec, "credentials")
        if config and not (config.get("aadClientId") and config.get("aadClientSecret")):
            return (
                'level=info msg="Created Kubernetes client"\nlevel=fatal msg="no credentials provided for Azure API"\n'
            )
    return None


def mounted_file(api: Api, spec: Json, volume: str) -> Json:
    """The one document in a volume's Secret."""
    name = next(each["secret"]["secretName"] for each in spec["volumes"] if each["name"] == volume)
    files = api.get(f"/api/v1/namespaces/hypershift/secrets/{name}").get("data", {})
    return next((dict(yaml.safe_load(base64.b64decode(each))) for each in files.values()), {})
