# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The preconditions of installing and of removing Kata."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .._clients.kube import MACHINE_CONFIGS, NAMESPACES, NODES, PODS
from .._clients.kube_rights import Right, rights_check
from .._clusters.kata_operator import SUBSCRIPTIONS
from .._clusters.kata_pull_secret import pull_secret_checks
from .._core.checks import Check, Rule
from .._core.dicts import Json, dig
from .._core.text import count, listing, show
from .._kube_objects import kata
from .._kube_objects.nodes import SIZE_LABEL, labels_of, name_of
from .._kube_objects.workloads import UNFINISHED, full_name
from . import objects
from .install_state import KataState, is_installed, other_taints, selector_of
from .objects import is_ours

KATA_NODES = Rule(
    "kata_nodes",
    "`node_selector` matches a node. With no match, the operator would report success and install nothing.",
)
KATA_MODE = Rule("kata_mode", "The cluster is hosted, and the operator is not set to install through MachineConfig.")
KATA_CONFIG = Rule("kata_config", "No KataConfig or `kata-isolated` class of somebody else's is in the way.")
OPERATOR_CATALOG = Rule("operator_catalog", "The catalog from which the operator comes exists.")
KATA_RIGHTS = Rule(
    "kata_rights", "The Kubernetes user may install or remove the operator, and taint nodes.", about_caller=True
)
KATA_PODS = Rule("kata_pods", "No pod runs under Kata when it is removed.")


def node_checks(kata_state: KataState, future: list[Json]) -> Iterator[Check]:
    nodes, subject = kata_state.selected(kata_state.nodes + future), f"The nodes with {show(kata_state.selector)}"
    if not nodes:
        judge = KATA_NODES.warned if kata_state.config else KATA_NODES.failed
        yield judge(
            f"No node has the label {show(kata_state.selector)}.",
            "Give a pool with at least one node 'kata: true', or correct node_selector.",
        )
    else:
        found = KATA_NODES.passed if kata_state.selected(kata_state.nodes) else KATA_NODES.deferred
        yield found(f"Kata is for {count(len(nodes), 'node')}.")
        yield kata.size_check(subject, (labels_of(node).get(SIZE_LABEL, "") for node in nodes))
        yield kata.taint_check(
            subject, (each for node in nodes if not is_installed(node) for each in other_taints(node))
        )


def for_install(kata_state: KataState, future: list[Json], catalog: str, given: Json) -> Iterator[Check]:
    yield from node_checks(kata_state, future)
    if not kata_state.config:
        yield KATA_MODE.read(_mode, kata_state)
    yield _no_rival(kata_state)
    if kata_state.subscribes:
        yield OPERATOR_CATALOG.read(_catalog, kata_state, catalog)
    source = catalog if kata_state.subscribes else dig(kata_state.subscription, "spec", "source")
    # Which registry another catalog needs is not known.
    if source == objects.DEFAULT_CATALOG:
        yield from pull_secret_checks(kata_state.kube, given, "pull_secret")


def for_removal(kata_state: KataState) -> Iterator[Check]:
    if is_ours(kata_state.config):
        taints = (each for node in kata_state.nodes if is_installed(node) for each in other_taints(node))
        yield kata.taint_check("The Kata nodes", taints)
    elif kata_state.config:
        yield KATA_CONFIG.warned(
            f"KataConfig {name_of(kata_state.config)} is not ours, so it stays, and the operator with it.",
            "To remove them, delete it yourself and run again.",
        )
    if is_ours(kata_state.config) or is_ours(kata_state.isolated_class):
        yield KATA_PODS.read(_no_pods, kata_state)


def rights(kata_state: KataState, verb: str, more: Iterable[Right] = ()) -> Check:
    needed = [("patch", NODES), ("create", objects.OWN_PODS), (verb, objects.RUNTIME_CLASSES)]
    if verb == "delete" or not kata_state.config:
        needed += [(verb, each) for each in (NAMESPACES, SUBSCRIPTIONS, objects.CONFIGS)]
    purpose = "remove Kata" if verb == "delete" else "install Kata"
    return rights_check(KATA_RIGHTS, kata_state.kube, purpose, [*(Right(*each) for each in needed), *more])


def _mode(kata_state: KataState) -> Check:
    if kata_state.kube.serves(MACHINE_CONFIGS):
        return KATA_MODE.failed(
            "This cluster's nodes are managed through MachineConfig, "
            "and this task installs Kata as on hosted clusters.",
            "Follow the operator's own guide, by which the nodes reboot.",
        )
    if (mode := dig(kata_state.gates, "data", objects.MODE_KEY)) == "MachineConfig":
        return KATA_MODE.failed(
            f"ConfigMap {objects.GATES_NAME} sets the mode {mode}, which a hosted cluster lacks.",
            f"Set its {objects.MODE_KEY} to {objects.MODE}.",
        )
    return KATA_MODE.passed("The operator will install Kata through a DaemonSet.")


def _no_rival(kata_state: KataState) -> Check:
    config = kata_state.config
    if config and dig(config, "metadata", "deletionTimestamp"):
        return KATA_CONFIG.failed("Kata is being removed.", "Finish that with state: absent, then install it again.")
    if config and not is_ours(config) and selector_of(config) != {"matchLabels": kata_state.selector}:
        return KATA_CONFIG.failed(
            f"A cluster has only one KataConfig, and {name_of(config)} selects {show(selector_of(config) or 'all')}.",
            "Give its labels as node_selector, or delete it.",
        )
    if kata_state.isolated_class and not is_ours(kata_state.isolated_class):
        return KATA_CONFIG.failed(f"RuntimeClass {objects.ISOLATED_CLASS} is somebody else's.", "Rename it.")
    return KATA_CONFIG.passed("No other KataConfig is in the way.")


def _catalog(kata_state: KataState, name: str) -> Check:
    if kata_state.kube.get(objects.CATALOGS, name):
        return OPERATOR_CATALOG.passed(f"The catalog {name} exists.")
    return OPERATOR_CATALOG.failed(
        f"There is no CatalogSource {name} in {objects.CATALOGS.namespace}.",
        "Enable it in OperatorHub, or give your mirror's as catalog_source.",
    )


def _no_pods(kata_state: KataState) -> Check:
    classes = {objects.ISOLATED_CLASS, *(["kata"] if is_ours(kata_state.config) else [])}

    def user(pod: Json) -> Json:
        return {"name": full_name(pod)} if pod["spec"].get("runtimeClassName") in classes and not is_ours(pod) else {}

    pods = [each["name"] for each in kata_state.kube.snapshot(PODS, user, fieldSelector=UNFINISHED)[0] if each]
    if pods:
        return KATA_PODS.failed(f"These pods run under Kata: {listing(pods)}.", "Remove them first.", pods=pods[:50])
    return KATA_PODS.passed("No pod runs under Kata.")
