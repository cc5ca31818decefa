# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether a hosted cluster may have a release. The API takes any image, and the operator refuses only a few."""

from __future__ import annotations

from collections.abc import Iterator

from ..._clients.kube import Kube
from ..._core.checks import Check, Rule
from ..._core.dicts import Json, condition, dig
from ..._core.run import Run
from ..._core.text import listing
from ..._core.versions import release_order
from ..._kube_objects.nodes import name_of
from ..._providers.hypershift.releases import Releases, minor_of
from ..._providers.hypershift.supported import MOST_SKEW, SUPPORTED, supported_check
from ..._providers.hypershift.wire import has_nodes, is_available
from ..azure.encryption import FIRST_RELEASE, KEY_USABLE
from ..operator import reconcile

PRIVATE = Rule("release_private", "A cluster that is not Public has release 4.22 or later. An earlier one is public.")
DOWNGRADE = Rule("release_downgrade", "A hosted control plane's release does not go down.")
PATH = Rule(
    "upgrade_path",
    "The new release is known, skips no minor release, is recommended by the cluster's channel if that recommends any, "
    "and leaves no pool over three minor releases behind.",
)
READY = Rule(
    "upgrade_ready", "The cluster is Available, not Degraded, not in an upgrade, and for a minor release Upgradeable."
)

FIRST_PRIVATE = "4.22"
_FORCE = "hypershift.openshift.io/force-upgrade-to"


def checks(run: Run, kube: Kube, wanted: Json, live: Json, pools: list[Json]) -> Iterator[Check]:
    """`live` is empty for a new cluster."""
    releases, image = Releases(live), wanted["spec"]["release"]["image"]
    version, running = releases.version_of(image), releases.running
    if version and version == running:
        # Another name for what it runs, or the way back from a release that the operator has refused.
        return
    if dig(wanted, "spec", "platform", "azure", "topology") not in (None, "Public"):
        yield private_check(version)
    if (
        version
        and not live
        and dig(wanted, "spec", "secretEncryption", "kms")
        and minor_of(version) < minor_of(FIRST_RELEASE)
    ):
        summary = f"Release {version} cannot encrypt etcd with Key Vault on a self-managed cluster."
        yield KEY_USABLE.failed(summary, f"Give release {FIRST_RELEASE} or later, or leave encryption_key_id out.")
    if version:
        yield SUPPORTED.read(_supported, run, kube, version)
    if not running:
        return
    if version and release_order(version) < release_order(running):
        yield DOWNGRADE.failed(
            f"The control plane runs {running}, so {version} would be a downgrade, which HyperShift does not support.",
            "If the cluster was upgraded by other means, put the release that it runs in the inventory.",
        )
        return
    yield _path(releases, running, version, pools)
    minor = not version or minor_of(version) != minor_of(running)
    yield _ready(live, pools, needs_consent=minor and dig(live, "metadata", "annotations", _FORCE) != image)


def private_check(version: str | None) -> Check:
    if not version:
        return PRIVATE.warned(
            f"The image's name does not say whether its release is {FIRST_PRIVATE} or later.",
            "An earlier one would have a public API. The wait stops as soon as the cluster shows that.",
        )
    if minor_of(version) < minor_of(FIRST_PRIVATE):
        return PRIVATE.failed(
            f"Release {version} has no private clusters on Azure: it publishes the API, and makes no Private Link.",
            f"Give release {FIRST_PRIVATE} or later.",
        )
    return PRIVATE.passed(f"Release {version} has private clusters on Azure.")


def _supported(run: Run, kube: Kube, version: str) -> Check:
    if run.planned(reconcile.KIND, "create") or any(
        "hypershift-image" in change["after"] for change in run.planned(reconcile.KIND, "update")
    ):
        return SUPPORTED.deferred("An earlier step installs another operator image.")
    return supported_check(kube, version)


def _path(releases: Releases, running: str, version: str | None, pools: list[Json]) -> Check:
    if not version:
        return PATH.unknown(
            f"The image's name does not say its release, so it may be a downgrade from {running}, or a jump.",
            "Give the release by its tag. Or look with 'oc adm release info', and put upgrade_path in skip_checks.",
        )
    if minor_of(version) > minor_of(running) + 1:
        return PATH.failed(f"From {running} to {version} skips a minor release.", "Upgrade to each one in turn.")
    offered = [each["version"] for each in releases.offered]
    if offered and version not in offered:
        return PATH.failed(
            f"The cluster's channel does not recommend {version} after {running}.", f"It offers {listing(offered)}."
        )
    behind = [
        name_of(pool) for pool in pools if minor_of(version) - minor_of(releases.version(pool) or version) > MOST_SKEW
    ]
    if behind:
        return PATH.failed(
            f"{listing(behind)} would be over {MOST_SKEW} minor releases behind {version}.", "Upgrade the pools first."
        )
    return PATH.passed(f"{version} can follow {running}.")


def _ready(live: Json, pools: list[Json], *, needs_consent: bool) -> Check:
    releases, faults = Releases(live), []
    if not is_available(live):
        faults.append(f"is not Available ({condition(live, 'Available').get('message')})")
    if (degraded := condition(live, "Degraded")).get("status") == "True":
        faults.append(f"is Degraded ({degraded.get('message')})")
    if releases.upgrading(has_nodes=has_nodes(pools)):
        faults.append(f"is still upgrading to {releases.running}")
    if needs_consent and (upgradeable := condition(live, "ClusterVersionUpgradeable")).get("status", "True") != "True":
        faults.append(f"is not Upgradeable to another minor release ({upgradeable.get('message')})")
    if faults:
        return READY.failed(f"The cluster {' and '.join(faults)}.", "Change its release once that is over.")
    return READY.passed("The cluster is ready for an upgrade.")
