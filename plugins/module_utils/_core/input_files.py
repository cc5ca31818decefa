# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Files that a task gives by path or, as from Vault, by content."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from .dicts import Json
from .errors import InputError, needs
from .yaml_limits import MAX_DEPTH, TOO_DEEP, exceeded_limit

MAX_BYTES = 1024 * 1024
_BRACKETS = re.compile(rb"(?:[\[{]\s*){%d}" % (MAX_DEPTH + 1))


def content_option(option: str) -> str:
    return f"{option.removesuffix('_path')}_content"


def secret_file_options(*options: str) -> Json:
    """For each, the option that takes a path and the one that takes the content."""
    paths = {option: {"type": "path", "no_log": False} for option in options}
    return paths | {content_option(option): {"type": "str", "no_log": True} for option in options}


def given_bytes(params: Mapping[str, Any], option: str) -> bytes | None:
    if content := (params.get(content_option(option)) or "").strip():
        return _limited(f"{content}\n".encode(), option)
    if not (path := (params.get(option) or "").strip()):
        return None
    try:
        with open(path, "rb") as file:
            return _limited(file.read(MAX_BYTES + 1), option)
    except OSError as error:
        raise InputError(
            f"{option}: {path} cannot be read ({error.strerror})",
            "Give the path of a file on the machine that runs the task.",
        ) from None


def given_document(params: Mapping[str, Any], option: str) -> Json | None:
    data = given_bytes(params, option)
    return None if data is None else parse(data, option)


def parse(data: bytes, what: str) -> Json:
    """A mapping in JSON or YAML. The message never quotes it, as it may hold a secret."""
    with needs("ruamel.yaml"):
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

    try:
        yaml = YAML(typ="safe", pure=True)
        root = bounded(data, yaml.compose, what)
        document: Any = root and yaml.constructor.construct_document(root)
    # The library raises most of these for an odd tag or directive, such as `!!bool x` or `%YAML 1.3`.
    except (YAMLError, ValueError, TypeError, LookupError, AttributeError, AssertionError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" (see line {mark.line + 1})" if mark else ""
        raise InputError(f"{what} is not JSON or YAML in UTF-8{where}", "Save it again.") from None
    if not isinstance(document, dict):
        raise InputError(f"{what} holds no keys and values", "Check that it is the right file.")
    return document


def bounded(data: bytes, compose: Callable[[bytes], Any], what: str) -> Any:
    """A YAML text's tree of nodes, if it stays within the limits with every alias written out."""
    remedy = "Check that it is the right file."
    # A parser takes seconds over a long run of brackets.
    if _BRACKETS.search(data):
        raise InputError(f"{what} {TOO_DEEP}", remedy)
    try:
        root = compose(data)
    except RecursionError:
        raise InputError(f"{what} {TOO_DEEP}", remedy) from None
    if limit := exceeded_limit(root):
        raise InputError(f"{what} {limit}", remedy)
    return root


def public_keys(data: bytes) -> bytes:
    lines = [line.strip() for line in data.decode("utf-8-sig", "replace").splitlines() if line.strip()]
    if not lines or not all(line.startswith(("ssh-", "ecdsa-", "sk-", "#")) for line in lines):
        raise InputError("ssh_key is not an OpenSSH public key in UTF-8", "Give the file whose name ends with .pub.")
    return "".join(f"{line}\n" for line in lines).encode()


def _limited(data: bytes, option: str) -> bytes:
    if len(data) > MAX_BYTES:
        raise InputError(f"{option} is larger than 1 MiB", "Check that it is the right file.")
    return data
