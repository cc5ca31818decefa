# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Which OpenShift Cluster Manager a task means, and the access tokens for it."""

from __future__ import annotations

import base64
import json
import os
import time
from pathlib import Path
from typing import Any, TypedDict, cast

from .._core.dicts import Json, dig
from .._core.errors import ApiError, InputError
from .._core.run import Run, from_environment, refuse_contradictions

OCM_OPTIONS: Json = {
    "ocm_client_id": {"type": "str"},
    "ocm_client_secret": {"type": "str", "no_log": True},
    "ocm_token": {"type": "str", "no_log": True},
    "ocm_url": {"type": "str"},
    "ocm_token_url": {"type": "str", "no_log": False},
    "ocm_ca_cert": {"type": "path"},
}
VARIABLES = {
    "ocm_client_id": ["OCM_CLIENT_ID", "RHCS_CLIENT_ID"],
    "ocm_client_secret": ["OCM_CLIENT_SECRET", "RHCS_CLIENT_SECRET"],
    "ocm_token": ["OCM_TOKEN", "ROSA_TOKEN", "RHCS_REFRESH_TOKEN", "RHCS_TOKEN"],
    "ocm_url": ["OCM_URL", "RHCS_URL"],
    "ocm_token_url": ["OCM_TOKEN_URL", "RHCS_TOKEN_URL"],
    "ocm_ca_cert": ["OCM_CA_CERT", "REQUESTS_CA_BUNDLE"],
}
RENEW_SECONDS = 60

_NAMED = {"production": "https://api.openshift.com", "govcloud": "https://api.openshiftusgov.com"}
_REALM = "realms/redhat-external/protocol/openid-connect/token"
# For each site, its token endpoint and the client that offline tokens belong to.
_COMMERCIAL = (f"https://sso.redhat.com/auth/{_REALM}", "cloud-services")
_GOVCLOUD = (f"https://sso.openshiftusgov.com/{_REALM}", "console-dot")
_SECRETS = {"ocm_token", "ocm_client_secret"}
# The variables that name an account. RHCS_TOKEN may be the access token that belongs to RHCS_REFRESH_TOKEN.
_ACCOUNTS = {"ocm_client_id": VARIABLES["ocm_client_id"], "ocm_token": ["OCM_TOKEN", "ROSA_TOKEN", "RHCS_TOKEN"]}
_HOW = (
    "Give a service account as ocm_client_id and ocm_client_secret (or OCM_CLIENT_ID and OCM_CLIENT_SECRET), "
    "or an offline token as ocm_token (or OCM_TOKEN), or run 'rosa login'."
)


class OcmOptions(TypedDict, total=False):
    """Those that are set, by the task, the environment or a saved login."""

    ocm_client_id: str
    ocm_client_secret: str
    ocm_token: str
    ocm_url: str
    ocm_token_url: str
    ocm_ca_cert: str


def settings_of(run: Run) -> OcmOptions:
    """The options, then the environment, then an existing login. A credential comes whole from one of them."""
    options, environment = run.given_options(VARIABLES), from_environment(VARIABLES)
    if "ocm_token" in options:
        environment = {name: value for name, value in environment.items() if not name.startswith("ocm_client")}
    if not options.keys() & _SECRETS:
        refuse_contradictions(_ACCOUNTS, options)
        if environment.keys() >= _SECRETS:
            raise InputError(
                "The environment has both a token and a service account for OpenShift Cluster Manager",
                "Unset the one that is not meant, or give it as an option.",
            )
    sites = {_address(url) for name in VARIABLES["ocm_url"] if (url := os.environ.get(name, "").strip())}
    if len(sites) > 1 and "ocm_url" not in options:
        raise InputError("OCM_URL and RHCS_URL name different sites", "Unset one, or give ocm_url.")
    settings = environment | options
    if not settings.keys() & {*_SECRETS, "ocm_client_id"}:
        login = _login()
        # A login's token goes only to the site that it was made for.
        if login and _address(settings.get("ocm_url") or login["ocm_url"]) == _address(login["ocm_url"]):
            settings = login | settings
    if not settings.keys() & _SECRETS or ("ocm_client_secret" in settings and "ocm_client_id" not in settings):
        raise ApiError("No complete credentials for OpenShift Cluster Manager were found", _HOW, code="no_credentials")
    run.secrets.update(settings[name] for name in settings.keys() & _SECRETS)
    url = _address(settings.get("ocm_url", "production"))
    token_url, client = _GOVCLOUD if url.endswith(".openshiftusgov.com") else _COMMERCIAL
    settings = {"ocm_token_url": token_url, "ocm_client_id": client} | settings
    return cast(OcmOptions, settings | {"ocm_url": url, "ocm_token_url": _address(settings["ocm_token_url"])})


def _address(given: str) -> str:
    url = _NAMED.get(given.lower(), given).rstrip("/")
    if not url.lower().startswith("https://"):
        raise InputError(
            f"'{given}' is not an HTTPS address",
            "Give ocm_url as production, govcloud or an https:// address, and ocm_token_url as an https:// address.",
        )
    return url


def _login() -> Json:
    """What `rosa login` and `ocm login` have saved."""
    if os.environ.get("OCM_KEYRING", "").strip():
        raise ApiError("OCM_KEYRING is set, and a login in a keyring cannot be read", _HOW, code="no_credentials")
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config")
    usual = [Path("~/.ocm.json"), folder / "ocm/ocm.json", Path("~/Library/Application Support/ocm/ocm.json")]
    paths = [Path(named)] if (named := os.environ.get("OCM_CONFIG")) else usual
    path = next((each for each in map(Path.expanduser, paths) if each.is_file()), None)
    if not path:
        return {}
    try:
        saved = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"The login in {path} cannot be read ({type(error).__name__})", _HOW) from None
    saved |= {"token": saved.get("refresh_token") or saved.get("access_token"), "url": saved.get("url") or "production"}
    names = ("url", "token_url", "token", "client_id", "client_secret")
    return {f"ocm_{name}": str(saved[name]) for name in names if saved.get(name)}


def _is_access_token(token: str) -> bool:
    """Offline tokens say that they are such, or are encrypted."""
    try:
        return str(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["typ"]).lower() == "bearer"
    except (LookupError, TypeError, ValueError):
        return False


class Tokens:
    """Access tokens last 15 minutes, less than a wait for a pool, so one is asked for before every request."""

    def __init__(self, run: Run, settings: OcmOptions, session: Any) -> None:
        self._run, self._settings, self._session = run, settings, session
        self._refresh = "" if "ocm_client_secret" in settings else settings["ocm_token"]
        self.renewable = not _is_access_token(self._refresh)
        self._access: str = "" if self.renewable else self._refresh
        self._due = 0.0

    def current(self) -> str:
        if self.renewable and time.monotonic() >= self._due:
            self._renew()
        return self._access

    def expire(self) -> None:
        self._due = 0.0

    def _renew(self) -> None:
        url, form = self._settings["ocm_token_url"], {"client_id": self._settings["ocm_client_id"]}
        if self._refresh:
            form |= {"grant_type": "refresh_token", "refresh_token": self._refresh}
        else:
            secret = self._settings["ocm_client_secret"]
            form |= {"grant_type": "client_credentials", "scope": "openid", "client_secret": secret}
        status, reply = self._session.exchange("POST", url, repeat=True, data=form)
        if status != 200 or not dig(reply, "access_token"):
            reason = dig(reply, "error_description") or dig(reply, "error") or "no token in the answer"
            remedy = (
                "Get a new offline token: one lapses after 30 days unused. A service account does not."
                if self._refresh
                else "Check ocm_client_id and ocm_client_secret, and ocm_url for GovCloud."
            )
            raise ApiError(
                f"Could not sign in at {url}: {status} {reason}",
                remedy if status < 429 else "Run again.",
                code="sign_in_failed",
                status=status if status >= 429 else None,
            )
        self._access = reply["access_token"]
        self._refresh = self._refresh and (reply.get("refresh_token") or self._refresh)
        self._run.secrets.update(filter(None, (self._access, self._refresh)))
        self._due = time.monotonic() + reply.get("expires_in", 0) - RENEW_SECONDS
