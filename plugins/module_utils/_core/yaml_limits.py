# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""How deep and how large a YAML document may be. Aliases let a few lines stand for billions of values."""

from __future__ import annotations

from typing import Any

MAX_DEPTH, MAX_VALUES = 50, 200_000
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"
TOO_LARGE = f"has more than {MAX_VALUES:,} values, counting each alias"


def exceeded_limit(root: Any) -> str | None:
    """Which limit a tree of PyYAML's or ruamel.yaml's nodes exceeds, with every alias written out."""
    level = [root] if root else []
    values = 0
    for _ in range(MAX_DEPTH + 1):
        collections = [node.value for node in level if isinstance(node.value, list)]
        values += sum(map(len, collections))
        if values > MAX_VALUES:
            return TOO_LARGE
        level = []
        for items in collections:
            for item in items:
                # A mapping's items are pairs of a key and a value.
                level += item if isinstance(item, tuple) else [item]
    return TOO_DEEP if level else None
