# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a plan's later steps, and the other clusters of a run, need to know of a hosted cluster that is to come."""

from __future__ import annotations

from ..._clients.management import Hosted
from ..._clusters.kata_pull_secret import given_entries
from ..._core.claims import claim
from ..._core.dicts import Json
from ..._core.errors import InputError
from ..._core.plan import LATER
from ..._core.run import Run
from ..._providers.hypershift.releases import Releases
from ..._providers.hypershift.wire import AzureCluster, read_cluster
from .pools import Pools


def forecast(run: Run, hosted: Hosted, document: Json, pools: Pools, *, exists: bool) -> Json:
    if exists and read_cluster(document).state != "creating":
        return {}
    result: Json = {}
    image = document["spec"]["release"]["image"]
    # A pool's plan names its release, which a digest does not tell.
    if version := Releases(document).version_of(image):
        release = {"version": version, "image": image}
        history = [release | {"state": "Completed", "completionTime": LATER}]
        status = {
            "version": {"desired": release, "history": history},
            "conditions": [{"type": "Available", "status": "True"}],
        }
        nodepools = [_essence(pool) for pool in pools.all + pools.missing]
        cluster = _essence(document) | {"status": status}
        result["planned_cluster"] = {"cluster": cluster, "nodepools": nodepools, "registries": _registries(run)}
    if not exists:
        own, azure = f"{hosted.kube.server}/{hosted}", AzureCluster.of(document)
        subjects = (f"the infra ID {azure.infra_id} on {hosted.kube.server}", f"the resource group {azure.group}")
        result["claims"] = [claim(own, subject) for subject in subjects]
    return result


def _essence(document: Json) -> Json:
    metadata = {
        key: value for key, value in document["metadata"].items() if key in ("name", "namespace", "annotations")
    }
    return {"metadata": metadata, "spec": document["spec"]}


def _registries(run: Run) -> list[str]:
    """The check `pull_secret` reports one that cannot be read."""
    try:
        return sorted(given_entries(run, "pull_secret"))
    except InputError:
        return []
