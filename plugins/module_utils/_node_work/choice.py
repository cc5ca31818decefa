# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The nodes that a task names or selects."""

from __future__ import annotations

from collections.abc import Collection
from difflib import get_close_matches
from typing import TypedDict

from .._core.dicts import Json
from .._core.errors import InputError
from .._core.input_values import words
from .._core.text import listing, show
from .._kube_objects.fit import has_labels
from .._kube_objects.label_options import read_labels
from .cluster import NodeCluster

CHOICE_OPTIONS: Json = {"nodes": {"type": "list", "elements": "str"}, "node_selector": {"type": "dict"}}


class ChoiceOptions(TypedDict):
    nodes: list[str] | None
    node_selector: Json | None


def names_in(given: list[str] | None) -> list[str]:
    """`oc get nodes -o name` puts `node/` before each."""
    return list(dict.fromkeys(name.lower().removeprefix("node/") for name in words(given)))


def chosen(cluster: NodeCluster) -> list[str]:
    options = cluster.run.options(ChoiceOptions)
    names, selector = names_in(options["nodes"]), read_labels(options["node_selector"] or {})
    if bool(names) == bool(selector):
        raise InputError("The task needs either nodes or node_selector", "Give one of them.")
    if names:
        refuse_unknown(names, cluster.nodes)
        return names
    names = sorted(name for name, node in cluster.nodes.items() if has_labels(node, selector))
    if not names:
        raise InputError(f"No node has the labels {show(selector)}", "Compare them with 'oc get nodes --show-labels'.")
    if len(names) == len(cluster.nodes):
        raise InputError(f"Every node has the labels {show(selector)}", "Select fewer nodes, or list their names.")
    return names


def refuse_unknown(names: list[str], nodes: Collection[str]) -> None:
    if unknown := [name for name in names if name not in nodes]:
        alike = [name for name in nodes if name.startswith(f"{unknown[0]}.")] or get_close_matches(unknown[0], nodes)
        remedy = f"Check the cluster and the name. Its nodes include {listing(alike or sorted(nodes))}."
        raise InputError(f"The cluster has no node {listing(unknown)}", remedy)


def refuse_all(names: list[str], nodes: Collection[str]) -> None:
    if set(nodes) <= set(names):
        raise InputError("That would take every node of the cluster out of service", "Name fewer nodes at a time.")
