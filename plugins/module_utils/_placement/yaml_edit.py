# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Changing some values of a YAML text, and leaving the rest as it was written."""

from __future__ import annotations

import io
import json
import re
import warnings
from typing import Any

from .._core.dicts import Json
from .._core.errors import needs
from . import go_yaml

_KEPT_TAGS = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")
_BARE = re.compile(r"[A-Za-z][-\w./]*", re.ASCII)


def rewrite(text: str, wanted: Json) -> str:
    """A text that means `wanted`. It is read back as Go would, and refused if it does not."""
    current = go_yaml.read(text)
    if current == wanted:
        return text
    body = text.removeprefix("\ufeff").replace("\r\n", "\n")
    edited: str | None
    if go_yaml.is_json(body):
        indent = 2 if "\n" in body.strip() else None
        edited = json.dumps(wanted, indent=indent, ensure_ascii=False) + body[len(body.rstrip()) :]
    else:
        edited = _rewrite_yaml(body, current, wanted)
    if edited is None or go_yaml.read(edited) != wanted:
        raise go_yaml.Unreadable("it uses a form of YAML that cannot be edited without changing other settings")
    return edited.replace("\n", "\r\n") if "\r\n" in text else edited


def _rewrite_yaml(text: str, current: Json, wanted: Json) -> str | None:
    with needs("ruamel.yaml"):
        from ruamel.yaml.error import YAMLError

    text, ending = go_yaml.split_ending(text)
    text = go_yaml.without_tabs(text)
    yaml, output = _round_trip(text), io.StringIO()
    try:
        with warnings.catch_warnings(action="ignore"):
            if wanted:
                yaml.dump(_edited(yaml.load(text) if current else None, current, wanted, shared=False), output)
            kept = _comments(output.getvalue())
            # A comment goes with the value before it. One whose value has gone moves to the top.
            lost = [comment for comment in _comments(text) if comment not in kept]
    # A key with a tag, for one, is not found under its text.
    except (YAMLError, LookupError, AttributeError, TypeError, ValueError):
        return None
    return "".join(f"{comment}\n" for comment in lost) + output.getvalue() + ending


def _round_trip(text: str) -> Any:
    """A reader and writer for which scalars are text, so that each goes back as it came."""
    with needs("ruamel.yaml"):
        from ruamel.yaml import YAML
        from ruamel.yaml.resolver import VersionedResolver

    class AsWritten(VersionedResolver):
        def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
            tag = super().resolve(kind, value, implicit)
            return tag if kind.id != "scalar" or str(tag) in _KEPT_TAGS else self.DEFAULT_SCALAR_TAG

    yaml = YAML()
    yaml.Resolver, yaml.preserve_quotes, yaml.width = AsWritten, True, 1 << 20
    yaml.explicit_start = bool(re.search(r"^---", text, re.MULTILINE))
    step, offset = _indent(text, r"[^-\s#]", 2) or 2, _indent(text, "- ", 0)
    yaml.indent(mapping=step, sequence=offset + 2, offset=offset)
    return yaml


def _indent(text: str, beginning: str, default: int) -> int:
    """How much deeper than its key the first block with this beginning stands."""
    match = re.search(rf"^( *)\w+:.?\n(?: *#.*\n)*\1( *){beginning}", text, re.MULTILINE)
    return len(match[2]) if match else default


def _comments(text: str) -> list[str]:
    with needs("ruamel.yaml"):
        from ruamel.yaml import YAML

    outside = list(text)
    for token in YAML(typ="safe", pure=True).scan(text):
        if token.id == "<scalar>":
            span = range(token.start_mark.index, token.end_mark.index)
            outside[span.start : span.stop] = (each if each == "\n" else " " for each in text[span.start : span.stop])
    return [comment.rstrip() for comment in re.findall(r"#.*", "".join(outside))]


def _edited(node: Any, old: Any, new: Any, *, shared: bool) -> Any:
    """`node`, which means `old`, made to mean `new`. What an alias or `<<` shares is copied, not changed."""
    if old == new:
        return node
    if not old or not new or type(old) is not type(new) or not isinstance(new, dict | list):
        return _fresh(new)
    if shared := shared or bool(node.anchor.value or getattr(node, "merge", None)):
        node = type(node)(node.items() if isinstance(new, dict) else node)
    if isinstance(new, list):
        for index in reversed([index for index, item in enumerate(old) if item not in new]):
            del node[index]
        node.extend(_fresh(item) for item in new if item not in old)
        return node
    for key in old.keys() - new.keys():
        del node[key]
    for key in new.keys() & old.keys():
        node[key] = _edited(node[key], old[key], new[key], shared=shared)
        if new[key] != old[key] and not new[key]:
            node.ca.items.pop(key, None)  # The writer would put it between the key and `{}`, which is invalid.
    # New keys go first: at the end they would part a comment from the setting that it introduces.
    for key in reversed([key for key in new if key not in old]):
        node.insert(0, _fresh(key), _fresh(new[key]))
    return node


def _fresh(value: Any) -> Any:
    with needs("ruamel.yaml"):
        from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    if isinstance(value, dict):
        return {_fresh(key): _fresh(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_fresh, value))
    if isinstance(value, str):
        bare = _BARE.fullmatch(value) and go_yaml.scalar(value) == value
        return value if bare else DoubleQuotedScalarString(value)
    return None if value is None else json.dumps(value)
