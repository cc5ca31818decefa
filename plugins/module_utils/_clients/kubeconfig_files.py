# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Kubeconfig files, read and merged as `oc` does. The kubernetes package differs from it, and between releases."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from .._core.dicts import Json, dig
from .._core.errors import ApiError, InputError, needs
from .._core.input_files import bounded
from .._core.shapes import Each, Maybe, misfit
from .._core.text import listing

MAX_KUBECONFIG_BYTES = 4 * 1024 * 1024

_FILES = ("certificate-authority", "client-certificate", "client-key")
_TEXTS = (*_FILES, *(f"{name}-data" for name in _FILES))
_EXEC = {
    **dict.fromkeys(["command", "apiVersion", "installHint", "interactiveMode"], Maybe(str)),
    "args": Maybe([str]),
    "env": Maybe([{"name": str, "value": Maybe(str)}]),
}
_ENTRIES = {
    "cluster": {
        **dict.fromkeys([*_TEXTS, "server", "proxy-url", "tls-server-name"], Maybe(str)),
        "insecure-skip-tls-verify": Maybe(bool),
    },
    "user": {
        **dict.fromkeys([*_TEXTS, "token", "tokenFile", "username", "password", "as", "as-uid"], Maybe(str)),
        "as-groups": Maybe([str]),
        "as-user-extra": Maybe(Each([str])),
        "exec": Maybe(_EXEC),
        "auth-provider": Maybe({"name": str}),
    },
    "context": dict.fromkeys(["cluster", "user"], Maybe(str)),
}
_SHAPE = {
    "current-context": Maybe(str),
    **{f"{kind}s": Maybe([{"name": Maybe(str), kind: Maybe(shape)}]) for kind, shape in _ENTRIES.items()},
}


@dataclass(frozen=True)
class Context:
    """The entries that a context names, without their blank values and with absolute paths."""

    cluster: Json
    user: Json


class Choice(NamedTuple):
    """Which context is meant: that of a name, or else that of a server, or else the current one."""

    name: str | None = None
    server: str | None = None
    # Whether the kubeconfig was given for this one cluster. Its only server may then be a tunnel or a proxy to it.
    is_own_kubeconfig: bool = False


def address_of(url: str) -> str:
    """What two spellings of one server's URL have in common."""
    parts = urlsplit(url.lower() if "://" in url else f"//{url.lower()}")
    return parts.netloc.removesuffix(":443") + parts.path.rstrip("/")


def read_context(source: str, files: list[Path], content: str | None, choice: Choice) -> Context:
    """Of several files, the first that has an entry or a current context wins. `source` is for messages."""
    if (len(content) if content else sum(path.stat().st_size for path in files)) > MAX_KUBECONFIG_BYTES:
        raise InputError(f"{source} is larger than 4 MiB", "Check that it is a kubeconfig.")
    entries: dict[tuple[str, str], Json] = {}
    name = choice.name
    for document, folder in _documents(source, files, content):
        name = name or document.get("current-context")
        entries = _entries(source, document, folder) | entries
    if choice.server and not choice.name:
        name = _context_for(source, entries, name, choice)
    contexts = listing(own for kind, own in entries if kind == "context")
    if not name:
        raise unusable(source, "it has no current-context", f"Give context as one of: {contexts}.")
    if (context := entries.get(("context", name))) is None:
        raise unusable(source, f"it has no context {name}", f"Give context as one of: {contexts}.")
    cluster = entries.get(("cluster", context.get("cluster", "")), {})
    if "server" not in cluster:
        raise unusable(source, f"it has no server for the cluster of context {name}")
    found = Context(cluster, entries.get(("user", context.get("user", "")), {}))
    if contradiction := next(_contradictions(found), None):
        raise unusable(source, f"context {name} has {contradiction}")
    return found


def _context_for(source: str, entries: dict[tuple[str, str], Json], current: str | None, choice: Choice) -> str | None:
    """`oc login` makes a context for each project, so several that have one user are as good as one."""
    contexts = {name: entry for (kind, name), entry in entries.items() if kind == "context"}
    servers = {
        name: address_of(entries.get(("cluster", entry.get("cluster", "")), {}).get("server", ""))
        for name, entry in contexts.items()
    }
    fitting = [name for name in contexts if servers[name] == address_of(str(choice.server))]
    if current in fitting or (not fitting and choice.is_own_kubeconfig and len(set(servers.values())) <= 1):
        return current
    if not fitting:
        remedy = f"Sign in with 'oc login {choice.server}', or give this cluster's own kubeconfig."
        raise ApiError(f"{source} has no context for {choice.server}", remedy, code="no_kubeconfig")
    if len({contexts[name].get("user") for name in fitting}) > 1:
        remedy = f"Give context (in roles: openshift_context) as one of: {listing(fitting)}."
        raise InputError(f"{source} has contexts of several users for {choice.server}", remedy)
    return fitting[0]


def unusable(source: str, why: str, remedy: str = "Correct it. 'oc' refuses it too.") -> InputError:
    return InputError(f"{source} cannot be used: {why}", remedy)


def _documents(source: str, files: list[Path], content: str | None) -> Iterator[tuple[Json, Path]]:
    if content:
        yield _parse(source, content.encode()), Path.cwd()
        return
    for path in files:
        try:
            data = path.read_bytes()
        except OSError as error:
            raise unusable(source, f"{path} cannot be read ({error.strerror})", "Check its permissions.") from None
        yield _parse(source, data), path.absolute().parent


def _parse(source: str, data: bytes) -> Json:
    """No message quotes the text, which holds credentials."""
    with needs("PyYAML"):
        import yaml

    if data.lstrip().startswith(b"$ANSIBLE_VAULT"):
        raise InputError(
            f"{source} is encrypted by ansible-vault",
            "Give its content instead of its path, through the lookup ansible.builtin.file, which decrypts it.",
        )
    try:
        # Nothing else makes a small file large or slow, and most have none of these.
        if re.search(rb"[*\[]|\{[^}]", data):
            bounded(data, partial(yaml.compose, Loader=yaml.SafeLoader), source)
        document = yaml.safe_load(data) or {}
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        detail = f"YAML error on line {mark.line + 1}" if mark else "it is not YAML in UTF-8"
        raise InputError(f"{source} is not a kubeconfig ({detail})", "Save it again.") from None
    if where := misfit(document, _SHAPE):
        raise InputError(f"{source} is not a kubeconfig ({where} has the wrong type)", "Correct it.")
    return dict(document)


def _entries(source: str, document: Json, folder: Path) -> dict[tuple[str, str], Json]:
    entries = {}
    for kind in _ENTRIES:
        for each in document.get(f"{kind}s") or []:
            key = (kind, each.get("name") or "")
            if key in entries:
                raise unusable(source, f"it has the {kind} {key[1]} twice")
            entry = {name: value for name, value in (each.get(kind) or {}).items() if value}
            entry |= {
                name: str(folder / entry[name]) for name in (*_FILES, "tokenFile") if isinstance(entry.get(name), str)
            }
            if kind == "user" and os.sep in (dig(entry, "exec", "command") or ""):
                entry["exec"] = entry["exec"] | {"command": str(folder / entry["exec"]["command"])}
            entries[key] = entry
    return entries


def _contradictions(context: Context) -> Iterator[str]:
    cluster, user = context.cluster, context.user

    def has(entry: Json, name: str) -> bool:
        return name in entry or f"{name}-data" in entry

    for entry in (cluster, user):
        yield from (f"both {name} and {name}-data" for name in _FILES if name in entry and f"{name}-data" in entry)
    if has(cluster, "certificate-authority") and "insecure-skip-tls-verify" in cluster:
        yield "both a certificate-authority and insecure-skip-tls-verify"
    if has(user, "client-certificate") and not has(user, "client-key"):
        yield "a client-certificate without a client-key"
    if "token" in user and user.keys() & {"username", "password"}:
        yield "both a token and a user name or password"
    if "exec" in user and "auth-provider" in user:
        yield "both exec and auth-provider"
    if user.keys() & {"as-groups", "as-uid", "as-user-extra"} and "as" not in user:
        yield "as-groups, as-uid or as-user-extra without as"
    if not cluster.get("proxy-url", "http://").startswith(("http://", "https://", "socks5://")):
        yield "a proxy-url that does not begin with http://, https:// or socks5://"
