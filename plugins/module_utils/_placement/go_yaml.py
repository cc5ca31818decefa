# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a YAML text means to the Go reader that OpenShift's operators use (sigs.k8s.io/yaml).

It is neither YAML 1.1 nor 1.2: `y` is true, `012` is 10 and `1e3` is 1000, but `12:30` and dates are text.
"""

from __future__ import annotations

import json
import re
import warnings
from contextlib import suppress
from typing import Any

from .._core.dicts import Json
from .._core.errors import RunbookError, needs
from .._core.yaml_limits import TOO_DEEP, exceeded_limit

_WORDS = {
    **dict.fromkeys(["y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"], True),
    **dict.fromkeys(["n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"], False),
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
}
_FLOAT = re.compile(r"[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?", re.ASCII)
_INDENTATION = re.compile(r"^(?:[ \t]|[-?](?=[ \t]))*", re.MULTILINE)
_MARKER = re.compile(r"(---|\.\.\.)(\s+#.*|\s*)")


class Unreadable(RunbookError):
    """Its message never quotes a value: these texts can hold tokens."""


def is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(text), dict)
    return False


def read(text: str) -> Json:
    with needs("ruamel.yaml"):
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

    try:
        with warnings.catch_warnings(action="ignore"):
            root = YAML(typ="safe", pure=True).compose(without_tabs(split_ending(text)[0]))
    # The library raises the others for a %YAML directive with a version that it does not know.
    except (YAMLError, AssertionError, KeyError, ValueError) as error:
        raise Unreadable(f"it is not one valid YAML document{_place_of(error, text)}") from None
    except RecursionError:
        raise Unreadable(f"it {TOO_DEEP}") from None
    if limit := exceeded_limit(root):
        raise Unreadable(f"it {limit}")
    document = _value(root) if root else None
    if not isinstance(document, dict | None):
        raise Unreadable("it is not a mapping of settings")
    return document or {}


def _place_of(error: Exception, text: str) -> str:
    if not (mark := getattr(error, "problem_mark", None)):
        return ""
    # An editor does not show it.
    tab = ", which has a tab" if text[mark.index : mark.index + 1] == "\t" else ""
    return f" (see line {mark.line + 1}{tab})"


def split_ending(text: str) -> tuple[str, str]:
    """The text, and the empty documents at its end. Go reads only the first document."""
    lines = text.split("\n")
    end = len(lines)
    for index in reversed(range(len(lines))):
        if _MARKER.fullmatch(lines[index]):
            end = index
        elif lines[index].strip()[:1] not in ("", "#"):
            break
    ending = "\n".join(lines[end:])
    return text.removesuffix(ending), ending


def without_tabs(text: str) -> str:
    """With a space for each tab that only parts words. Go's reader takes those, and this one does not."""
    with needs("ruamel.yaml"):
        from ruamel.yaml import YAML

    spaced = text.replace("\t", " ")
    if spaced == text or is_json(text):
        return spaced
    kept = [match.span() for match in _INDENTATION.finditer(text)]
    for token in YAML(typ="safe", pure=True).scan(spaced):
        if token.id == "<scalar>":
            start, end = token.start_mark.index, token.end_mark.index
            header = spaced[start:end].partition("\n")[0] if token.style in ("|", ">") else ""
            kept.append((start + len(header), end))
    characters = list(spaced)
    for start, end in kept:
        characters[start:end] = text[start:end]
    return "".join(characters)


def scalar(plain: str) -> Any:
    """The value of a scalar that has no quotes."""
    if plain in _WORDS:
        return _WORDS[plain]
    digits = plain.replace("_", "")
    if not re.fullmatch(r"[-+.0-9][-+.\w]*", plain, re.ASCII):
        return plain
    with suppress(ValueError):
        return int(digits, 8 if re.fullmatch(r"[-+]?0[0-7]+", digits) else 0)
    return float(digits) if _FLOAT.fullmatch(digits) else plain


def _value(node: Any) -> Any:
    if node.id == "sequence":
        return [_value(item) for item in node.value]
    if node.id == "mapping":
        return _mapping(node)
    return node.value if node.style or _tagged_as_text(node) else scalar(node.value)


def _mapping(node: Any) -> Json:
    """Go's strict reader counts a key that `<<` also brings as a duplicate."""
    mapping: Json = {}
    for key, child in node.value:
        value, line = _value(child), key.start_mark.line + 1
        if key.id != "scalar":
            raise Unreadable(f"the key on line {line} is not valid")
        if key.value == "<<" and not key.style:
            sources = value if isinstance(value, list) else [value]
        else:
            sources = [{str(key.value): value}]
        for source in sources:
            if not isinstance(source, dict):
                raise Unreadable(f"the key on line {line} is not valid")
            if twice := sorted(source.keys() & mapping.keys()):
                raise Unreadable(f"the key {twice[0]} is set twice (duplicate on line {line})")
            mapping |= source
    return mapping


def _tagged_as_text(node: Any) -> bool:
    """A scalar's marks take in its tag, which is all that tells `!!str y` from `y`."""
    source = node.start_mark.buffer[node.start_mark.pointer : node.end_mark.pointer]
    return "!!str" in source.removesuffix(node.value).split()
