# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A kubeconfig for a ROSA cluster. OCM has none to hand out, so it takes a break-glass credential or a user."""

from __future__ import annotations

import base64
import json
import os
import secrets
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal, TypedDict

from ..._clients.kube import NODES, Kube
from ..._clients.kube_config import KubeTarget
from ..._clients.oauth import WRONG_PASSWORD, Token, request_token
from ..._clients.ocm import Ocm
from ..._core.dicts import Json, dig
from ..._core.errors import ApiError, InputError, RunbookError
from ..._core.input_files import parse
from ..._core.plan import Change
from ..._core.run import Run
from ..._core.text import timestamp
from ..._core.wait import Polled, Waiting, until, within
from ..model import Cluster, Issuance, Removal
from .own_user import GROUPS, NAME, OwnUser, new_password

ROSA_USER_OPTIONS: Json = {
    "create_user": {"type": "bool", "default": False},
    "user_group": {"type": "str", "choices": list(GROUPS), "default": GROUPS[0]},
    "username": {"type": "str"},
    "password": {"type": "str", "no_log": True},
    "ca_cert": {"type": "path"},
}
USER = "cluster user"
# A change of a user reaches the cluster's OAuth server within minutes.
SECONDS_TO_GO_LIVE = 900
_LONGEST_BREAK_GLASS = timedelta(hours=23, minutes=55)


class RosaUserOptions(TypedDict):
    create_user: bool
    user_group: Literal["cluster-admins", "dedicated-admins"]
    username: str | None
    password: str | None
    ca_cert: str | None


def break_glass(ocm: Ocm, path: str, life: timedelta) -> Issuance:
    """Ours is left to expire, since OCM can only revoke everybody's at once."""
    collection, username = f"{path}/break_glass_credentials", f"runbook-{secrets.token_hex(6)}"

    def find() -> Json | None:
        found = ocm.items("list the break-glass credentials", collection, search=f"username = '{username}'")
        return ocm.get("read the break-glass credential", f"{collection}/{found[0]['id']}") if found else None

    def issue() -> Waiting[tuple[Json, str]]:
        end = timestamp(datetime.now(UTC) + min(life, _LONGEST_BREAK_GLASS))
        ocm.create(
            "ask for a break-glass credential", collection, {"username": username, "expiration_timestamp": end}, find
        )
        credential = Polled(find)

        def pending() -> str | None:
            if (status := dig(credential(), "status")) not in (None, "created", "issued"):
                remedy = "See 'rosa list break-glass-credentials', and run again."
                raise RunbookError(
                    f"The break-glass credential {username} is {status}", remedy, code="operation_failed"
                )
            return None if dig(credential(), "kubeconfig") else "OCM is issuing the break-glass credential"

        yield from until(pending)
        return parse(dig(credential(), "kubeconfig").encode(), "The break-glass kubeconfig"), end

    return Issuance([], [], issue)


def user_removal(run: Run, ocm: Ocm, path: str) -> Removal:
    user = OwnUser(ocm, path)
    changes = [Change("delete", USER, NAME, {"groups": user.groups}, None)] if user.exists else []

    def remove() -> None:
        for change in changes:
            user.delete()
            run.record_change(change)

    return Removal([user.check()], changes, remove)


class UserSignIn:
    """As the user that the task names, or else as our own."""

    def __init__(self, run: Run, ocm: Ocm, path: str, cluster: Cluster) -> None:
        self._run, self._ocm, self._path, self._cluster = run, ocm, path, cluster
        self._options = run.options(RosaUserOptions)
        self._username = (self._options["username"] or "").strip() or NAME
        self._password = self._options["password"] or new_password()
        self._ca_cert = self._options["ca_cert"] or os.environ.get("REQUESTS_CA_BUNDLE") or None
        run.secrets.add(self._password)

    def plan(self) -> Issuance:
        if self._username == NAME:
            return self._as_our_own()
        if self._options["create_user"]:
            remedy = f"Leave username out. We create only the user {NAME}, and never change another."
            raise InputError(f"create_user cannot make the user {self._username}", remedy)
        if not self._options["password"]:
            raise InputError(f"No password was given for user {self._username}", "Give password.")
        return Issuance([], [], lambda: self._sign_in(patient=False))

    def _as_our_own(self) -> Issuance:
        user, options = OwnUser(self._ocm, self._path), self._options
        if not (user.exists or options["create_user"]):
            raise RunbookError(
                f"ROSA cluster {self._cluster.name} has no user of ours, and only a user can get a kubeconfig for it",
                f"Give username and password, or set create_user to have the user {NAME} made. In roles, those "
                "variables begin with cluster_access_. A run with --check creates no user.",
                code="no_credentials",
            )
        groups: list[str] = [options["user_group"]] if options["create_user"] else user.groups
        if not groups:
            raise RunbookError(f"User {NAME} is in no group", "Set create_user, to finish it.", code="no_credentials")
        account, membership = None, None
        if not user.exists:
            account = Change("create", USER, NAME, None, {"identity_provider": NAME})
        elif not options["password"]:
            # The old one was never stored.
            account = Change("update", USER, NAME, {"password": "(not kept)"}, {"password": "(new)"})
        if groups != user.groups:
            membership = Change("grant", USER, NAME, {"groups": user.groups}, {"groups": groups})

        def issue() -> Waiting[tuple[Json, str]]:
            if account:
                (user.set_password if user.exists else user.create)(self._password)
                self._run.record_change(account)
            document, expiry = yield from self._sign_in(patient=bool(account or membership))
            # Only now is it certain that no one else's identity has this name, and would get the rights.
            if membership:
                user.set_groups(groups)
                self._run.record_change(membership)
            yield from self._until_authorized(document)
            return document, expiry

        return Issuance([user.check()], list(filter(None, [account, membership])), issue)

    def _sign_in(self, *, patient: bool) -> Waiting[tuple[Json, str]]:
        """It waits only after a change of ours. Otherwise a wrong password would be tried again and again."""
        tokens: list[Token] = []

        def attempt() -> str | None:
            server = str(self._cluster.api_url)
            try:
                tokens.append(request_token(self._run, server, self._username, self._password, self._ca_cert))
            except ApiError as error:
                if not (patient and error.code == WRONG_PASSWORD):
                    raise
            return None if tokens else f"the OAuth server does not accept user {self._username} yet"

        if patient:
            yield from within(SECONDS_TO_GO_LIVE, Polled(attempt), _too_late)
        else:
            attempt()
        return self._kubeconfig(tokens[0].value), timestamp(tokens[0].expires_at)

    def _until_authorized(self, document: Json) -> Waiting[None]:
        """A group reaches the cluster later than the user."""
        kube = Kube(self._run, KubeTarget({"kubeconfig_content": json.dumps(document)}))
        allowed = Polled(lambda: kube.can_i("list", NODES))
        yield from within(
            SECONDS_TO_GO_LIVE, lambda: None if allowed() else f"user {NAME} has no rights yet", _too_late
        )

    def _kubeconfig(self, token: str) -> Json:
        """It trusts what the sign-in has trusted."""
        name, cluster = self._cluster.name, {"server": self._cluster.api_url}
        if self._ca_cert:
            cluster["certificate-authority-data"] = base64.b64encode(Path(self._ca_cert).read_bytes()).decode()
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": f"{self._username}/{name}", "user": {"token": token}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": f"{self._username}/{name}"}}],
            "current-context": name,
        }


def _too_late(state: str) -> RunbookError:
    remedy = "Check the ClusterOperator authentication, and that no other run changes this user. Then run again."
    return RunbookError(f"After {SECONDS_TO_GO_LIVE // 60} minutes, {state}", remedy, code="timeout")
