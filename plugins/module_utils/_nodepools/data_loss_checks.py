# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What emptying nodes would lose, and the waivers that accept it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TypedDict

from .._clients.kube import Kube
from .._clusters.volumes import VOLUMES
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.errors import ApiError
from .._core.input_values import words
from .._core.run import Run
from .._core.text import listing
from .._kube_objects.eviction import is_unmanaged
from .._kube_objects.local_data import data_volumes, host_of, keeps_history
from .._kube_objects.workloads import full_name

UNMANAGED_PODS = Rule("unmanaged_pods", "Every pod on a node that goes has a controller, which makes it again.")
LOCAL_DATA = Rule(
    "local_data",
    "No node that goes has data in an emptyDir, a hostPath or a local PersistentVolume. Scratch space does not count.",
)
METRICS_HISTORY = Rule("metrics_history", "No Prometheus or Alertmanager pod that moves has its data in an emptyDir.")

ALLOW_OPTIONS: Json = {
    "allow_unmanaged_pods": {"type": "bool", "default": False},
    "allow_unmanaged_pods_namespaces": {"type": "list", "elements": "str", "default": []},
    "allow_local_data": {"type": "bool", "default": False},
    "allow_local_data_namespaces": {"type": "list", "elements": "str", "default": []},
}


class AllowOptions(TypedDict):
    allow_unmanaged_pods: bool
    allow_unmanaged_pods_namespaces: list[str]
    allow_local_data: bool
    allow_local_data_namespaces: list[str]


@dataclass(frozen=True)
class _Loss:
    """`name` is a pod's or a claim's, with its namespace."""

    rule: Rule
    name: str
    text: str

    def waiver(self, allowed: AllowOptions) -> str | None:
        """The option that accepts it."""
        if self.rule is UNMANAGED_PODS:
            everywhere, namespaces = allowed["allow_unmanaged_pods"], allowed["allow_unmanaged_pods_namespaces"]
        else:
            everywhere, namespaces = allowed["allow_local_data"], allowed["allow_local_data_namespaces"]
        if everywhere:
            return f"allow_{self.rule.id}"
        namespace = self.name.partition("/")[0]
        if any(fnmatchcase(namespace, pattern.lower()) for pattern in words(namespaces)):
            return f"allow_{self.rule.id}_namespaces"
        return None


def unwaived_loss(run: Run, pod: Json) -> str | None:
    """What evicting a pod would lose against the user's will."""
    allowed = run.options(AllowOptions)
    for loss in _losses_of(pod):
        if not loss.waiver(allowed) and not run.overrides(loss.rule.id):
            return loss.text
    return None


def loss_checks(kube: Kube, pods: list[Json], nodes: list[Json], allowed: AllowOptions) -> Iterator[Check]:
    """`pods` have to leave, and the disks of `nodes` go."""
    losses = [loss for pod in pods for loss in _losses_of(pod)]
    try:
        losses += [
            _Loss(LOCAL_DATA, claim, f"the volume of claim {claim} (it is on node {host})")
            for claim, host in local_claims(kube, nodes).items()
        ]
    except ApiError as error:
        summary = f"It is not known whether a PersistentVolume is on these nodes. {error.cause}"
        yield LOCAL_DATA.unknown(summary, error.remedy)
    for rule in (UNMANAGED_PODS, LOCAL_DATA):
        if own := [each for each in losses if each.rule is rule]:
            yield _judge(rule, own, allowed)
    if stores := [full_name(pod) for pod in pods if keeps_history(pod)]:
        yield METRICS_HISTORY.warned(
            f"Monitoring keeps its metrics and silences in emptyDir volumes, so {listing(stores)} will start empty.",
            "To keep them, first give monitoring a volumeClaimTemplate in the ConfigMap cluster-monitoring-config.",
            pods=stores,
        )


def _judge(rule: Rule, losses: list[_Loss], allowed: AllowOptions) -> Check:
    refused = [each for each in losses if not each.waiver(allowed)]
    names = [each.name for each in refused or losses]
    if not refused:
        return rule.passed(f"Allowed by {losses[0].waiver(allowed)}: {listing(names)}.", pods=names[:50])
    summary = f"This would be lost: {listing(each.text for each in refused)}."
    namespaces = listing(dict.fromkeys(name.partition("/")[0] for name in names), 20)
    remedy = f"Save what you need. Then put {namespaces} in allow_{rule.id}_namespaces, or set allow_{rule.id}."
    return rule.failed(summary, remedy, pods=names[:50])


def _losses_of(pod: Json) -> Iterator[_Loss]:
    name = full_name(pod)
    if is_unmanaged(pod):
        yield _Loss(UNMANAGED_PODS, name, f"pod {name} (it has no controller)")
    if volumes := data_volumes(pod):
        yield _Loss(LOCAL_DATA, name, f"the local data of pod {name} (in {listing(volumes, 3)})")


def local_claims(kube: Kube, nodes: list[Json]) -> dict[str, str]:
    """The claims whose volumes are on these nodes, each with its node. Whether a pod uses one does not count."""
    claims = {}
    for volume in kube.items(VOLUMES) if nodes else []:
        if dig(volume, "status", "phase") == "Bound" and (host := host_of(volume, nodes)):
            claims["{namespace}/{name}".format(**volume["spec"]["claimRef"])] = host
    return claims
