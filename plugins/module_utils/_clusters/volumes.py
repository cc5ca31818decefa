# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Where a pod's volumes let it run."""

from __future__ import annotations

from .._clients.kube import CLAIMS, Resource
from .._clients.kube_watch import View
from .._core.dicts import Json, dig

VOLUMES = Resource("persistentvolumes")


def demands(view: View, pod: Json) -> list[Json]:
    """The node selectors of a pod's bound volumes."""
    names = [dig(volume, "persistentVolumeClaim", "claimName") for volume in pod["spec"].get("volumes") or []]
    claims = [view.get(CLAIMS.within(pod["metadata"]["namespace"]), name) for name in names if name]
    bound = [view.get(VOLUMES, name) for claim in claims if (name := dig(claim, "spec", "volumeName"))]
    return list(filter(None, (dig(volume, "spec", "nodeAffinity", "required") for volume in bound)))
