# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The credentials of a kubeconfig's user, as `oc` would present them."""

from __future__ import annotations

import base64
import ctypes
import hashlib
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .._core.dicts import Json, dig
from .._core.errors import ApiError, InputError, needs
from .._core.files import process_folder, write_atomically
from .._core.shapes import Maybe, misfit
from .._core.text import one_line
from .kubeconfig_files import Context

PLUGIN_SECONDS = 120
_CLOSE_ON_EXEC = 1
_STATUS = dict.fromkeys(["token", "clientCertificateData", "clientKeyData", "expirationTimestamp"], Maybe(str))


def file_of(entry: Json, name: str) -> str | None:
    """The path of a certificate or a key, which a kubeconfig may hold as a path or as data."""
    if (data := entry.get(f"{name}-data")) is None:
        return entry.get(name)
    try:
        return stored_privately(base64.b64decode("".join(data.split()), validate=True).decode())
    except ValueError:
        raise InputError(f"The kubeconfig's {name}-data is not PEM in base64", "Correct it.") from None


def sign_in(configuration: Any, context: Context) -> None:
    """Give a `kubernetes.client.Configuration` the user's certificate and token."""
    user = context.user
    configuration.cert_file, configuration.key_file = file_of(user, "client-certificate"), file_of(user, "client-key")
    if "tokenFile" in user:
        renew_by(configuration, lambda: _token_in_file(user))
    elif "token" in user:
        set_token(configuration, user["token"])
    elif user.keys() & {"username", "password"}:
        pair = f"{user.get('username', '')}:{user.get('password', '')}"
        configuration.api_key = {"authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}
    elif "auth-provider" in user:
        _through_provider(configuration, context)
    elif "exec" in user and not configuration.cert_file:
        plugin = _Plugin(context)
        status = plugin.status()
        if status.get("clientCertificateData") and status.get("clientKeyData"):
            configuration.cert_file = stored_privately(status["clientCertificateData"])
            configuration.key_file = stored_privately(status["clientKeyData"])
        if status.get("token"):
            renew_by(configuration, lambda: plugin.status().get("token") or "")


def set_token(configuration: Any, token: str) -> None:
    configuration.api_key = {"authorization": f"Bearer {token.strip()}"}


def impersonation(user: Json) -> Json:
    """The entries by which a user acts as another."""
    return {name: user[name] for name in ("as", "as-uid", "as-groups", "as-user-extra") if name in user}


def headers_of(configuration: Any) -> list[tuple[str, str]]:
    """Those that say who is asking. A name may come several times."""
    headers = [(entry["key"], entry["value"]) for entry in configuration.auth_settings().values()]
    other = configuration.impersonation
    headers += [
        (f"Impersonate-{title}", other[key]) for key, title in (("as", "User"), ("as-uid", "Uid")) if key in other
    ]
    headers += [("Impersonate-Group", group) for group in other.get("as-groups", [])]
    for key, values in other.get("as-user-extra", {}).items():
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for value in values]
    return headers


def renew_by(configuration: Any, read_token: Any) -> None:
    configuration.refresh_api_key_hook = lambda own: set_token(own, read_token())
    configuration.refresh_api_key_hook(configuration)


def _token_in_file(user: Json) -> str:
    """Read for each request, since a projected token is rotated."""
    try:
        return Path(user["tokenFile"]).read_text(encoding="utf-8")
    except (OSError, ValueError):
        if "token" in user:
            return str(user["token"])
        raise InputError(f"The kubeconfig's tokenFile {user['tokenFile']} cannot be read", "Correct it.") from None


def _through_provider(configuration: Any, context: Context) -> None:
    """The kubernetes package can renew the token of this older method."""
    with needs("kubernetes"):
        from kubernetes.config.kube_config import KubeConfigLoader

    provider = context.user["auth-provider"]
    document = {
        "clusters": [{"name": "a", "cluster": {"server": context.cluster["server"]}}],
        "users": [{"name": "a", "user": {"auth-provider": provider}}],
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
    }
    if provider["name"] == "oidc" and dig(provider, "config", "id-token"):
        loader = KubeConfigLoader(document, "a", temp_file_path=str(process_folder()))
        # It passes on whatever its HTTP and OAuth libraries raise.
        with suppress(Exception):
            loader.load_and_set(type(configuration)())
        if token := getattr(loader, "token", ""):
            set_token(configuration, token.removeprefix("Bearer "))
            return
    raise _not_signed_in(
        f"The kubeconfig's auth-provider {provider['name']} gave no token", "Sign in again, or use an exec plugin."
    )


class _Plugin:
    def __init__(self, context: Context) -> None:
        self._exec, self._cluster = context.user["exec"], context.cluster
        self._title = f"The kubeconfig's credential plugin {self._exec.get('command')}"
        self._lock, self._status = threading.Lock(), Json()

    def status(self) -> Json:
        with self._lock:
            if not self._status or _has_expired(self._status):
                self._status = self._read(self._run())
            return self._status

    def _run(self) -> bytes:
        spec: Json = {"interactive": False}
        if self._exec.get("provideClusterInfo"):
            spec["cluster"] = self._cluster_info()
        request = {"apiVersion": self._exec.get("apiVersion"), "kind": "ExecCredential", "spec": spec}
        variables = {each["name"]: each.get("value") or "" for each in self._exec.get("env") or []}
        try:
            done = subprocess.run(
                [self._exec.get("command") or "", *(self._exec.get("args") or [])],
                env=os.environ | variables | {"KUBERNETES_EXEC_INFO": json.dumps(request)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=PLUGIN_SECONDS,
                check=False,
            )
        except (OSError, ValueError) as error:
            remedy = one_line(self._exec.get("installHint") or "Install it where this task runs.")
            raise _not_signed_in(f"{self._title} cannot be started ({error})", remedy) from None
        except subprocess.TimeoutExpired:
            raise _not_signed_in(f"{self._title} gave no answer in {PLUGIN_SECONDS}s") from None
        if done.returncode:
            said = one_line(done.stderr.decode(errors="replace").strip()[-500:]) or f"exit status {done.returncode}"
            raise _not_signed_in(f"{self._title} failed: {said}")
        return done.stdout

    def _cluster_info(self) -> Json:
        cluster = self._cluster
        names = ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url")
        info = {name: cluster[name] for name in names if name in cluster}
        if authority := file_of(cluster, "certificate-authority"):
            info["certificate-authority-data"] = base64.b64encode(Path(authority).read_bytes()).decode()
        for each in cluster.get("extensions") or []:
            if dig(each, "name") == "client.authentication.k8s.io/exec":
                info["config"] = each.get("extension")
        return info

    def _read(self, output: bytes) -> Json:
        try:
            answer = json.loads(output)
        except ValueError:
            answer = None
        if misfit(answer, {"status": _STATUS}) or answer.get("apiVersion") != self._exec.get("apiVersion"):
            raise _not_signed_in(f"{self._title} did not print an ExecCredential of {self._exec.get('apiVersion')}")
        if not (answer["status"].get("token") or answer["status"].get("clientCertificateData")):
            raise _not_signed_in(f"{self._title} gave neither a token nor a certificate")
        return dict(answer["status"])


def _has_expired(status: Json) -> bool:
    try:
        expiry = status.get("expirationTimestamp")
        return bool(expiry and datetime.fromisoformat(expiry) <= datetime.now(UTC))
    except (ValueError, TypeError):
        raise _not_signed_in("The kubeconfig's credential plugin gave an expirationTimestamp that is no time") from None


def _not_signed_in(cause: str, remedy: str = "Sign in again, and check that 'oc whoami' works.") -> ApiError:
    return ApiError(cause, remedy, code="sign_in_failed")


def stored_privately(text: str) -> str:
    """OpenSSL reads a key only from a file. On Linux that file is in memory, and goes with the process.

    Elsewhere it is in a folder that goes with the process, or else at the next run.
    """
    # From the C library, since a Python that was built for an old Linux, as conda-forge's is, lacks os.memfd_create.
    create = getattr(ctypes.CDLL(None), "memfd_create", None) if sys.platform == "linux" else None
    if create and (descriptor := create(b"credential", _CLOSE_ON_EXEC)) >= 0:
        os.write(descriptor, text.encode())
        # By our pid, so that the path holds for a program that we start.
        return f"/proc/{os.getpid()}/fd/{descriptor}"
    path = process_folder() / hashlib.sha256(text.encode()).hexdigest()
    write_atomically(path, text, 0o600)
    return str(path)
