"""The ways into a ROSA cluster: break-glass credentials, or htpasswd users with the cluster's OAuth server."""

from __future__ import annotations

import json
import re
import secrets
import socket
import ssl
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import urlencode

from flask import Flask, Response, redirect, request

from .. import Json
from ..front import Request
from ..web import Server, reply
from .backend import RosaCluster
from .frontend import Ocm, matching, page
from .releases import ROOT
from .rules import Refusal, require

# Simulated seconds. On ROSA each is a matter of minutes.
SECONDS_TO_GO_LIVE, SECONDS_TO_JOIN_GROUP, SECONDS_TO_ISSUE = 10, 8, 6
_DISCOVERY = "/.well-known/oauth-authorization-server"


@dataclass
class User:
    id: str
    name: str
    # Each password, with the time from which it works.
    passwords: list[tuple[float, str]]


@dataclass
class Accounts:
    """Those of one cluster."""

    providers: dict[str, tuple[Json, list[User]]] = field(default_factory=dict)
    # For each group and user, the time from which the cluster knows of it.
    members: dict[tuple[str, str], float] = field(default_factory=dict)
    # The identity provider that first signed each name in.
    identities: dict[str, str] = field(default_factory=dict)
    tokens: dict[str, str] = field(default_factory=dict)
    break_glass: list[tuple[float, Json]] = field(default_factory=list)


class Access:
    def __init__(self, ocm: Ocm, clusters: list[RosaCluster]) -> None:
        self._ocm, self._context, self._clusters = ocm, ocm.context, {each.id: each for each in clusters}
        self.accounts: dict[str, Accounts] = {}
        app, cluster = ocm.app, f"{ROOT}/clusters/<cluster_id>"
        providers, members = f"{cluster}/identity_providers", f"{cluster}/groups/<group>/users"
        app.get(providers)(self._list_providers)
        app.post(providers)(self._create_provider)
        app.delete(f"{providers}/<provider>")(self._delete_provider)
        app.get(f"{providers}/<provider>/htpasswd_users")(self._list_users)
        app.patch(f"{providers}/<provider>/htpasswd_users/<user_id>")(self._set_password)
        app.post(members)(self._add_member)
        app.route(f"{members}/<name>", methods=["GET", "DELETE"])(self._member)
        app.get(f"{cluster}/break_glass_credentials")(self._list_credentials)
        app.post(f"{cluster}/break_glass_credentials")(self._create_credential)
        app.get(f"{cluster}/break_glass_credentials/<key>")(self._credential)
        # The API server asks about tokens while other simulators hold the world's lock, so this server takes none.
        oauth = Flask(__name__)
        oauth.get("/<cluster_id>/oauth/authorize")(self._authorize)
        oauth.post("/<cluster_id>/tokenreviews")(self._review)
        self._oauth = Server(self._context, oauth, self._context.serving)
        for each in clusters:
            each.inside.control_plane.token_webhook = f"{self._oauth.url}/{each.id}/tokenreviews"

    def reset(self) -> None:
        self.accounts = {key: Accounts() for key in self._clusters}
        for cluster in self._clusters.values():
            cluster.inside.gate.front = None

    def add_provider(self, cluster: RosaCluster, name: str, passwords: dict[str, str], delay: float = 0) -> Json:
        document = {
            "kind": "IdentityProvider",
            "id": secrets.token_hex(8),
            "type": "HTPasswdIdentityProvider",
            "name": name,
        }
        live = self._context.now() + delay
        users = [User(secrets.token_hex(8), user, [(live, password)]) for user, password in passwords.items()]
        self.accounts[cluster.id].providers[document["id"]] = (document, users)
        # Kubernetes' own API server does not name an OAuth server. Standing before it is slow, so that begins only now.
        cluster.inside.gate.front = partial(self._front, cluster)
        return document

    def _of(self, cluster_id: str, *, external_auth: bool = False) -> Accounts:
        has = self._ocm.cluster(cluster_id).external_auth
        require(
            has == external_auth, f"External authentication is {'enabled' if has else 'not enabled'} for this cluster"
        )
        return self.accounts[cluster_id]

    def _users(self, cluster_id: str, provider: str) -> list[User]:
        providers = self._of(cluster_id).providers
        require(provider in providers, f"Identity provider '{provider}' not found", 404)
        return providers[provider][1]

    def _list_providers(self, cluster_id: str) -> Response:
        return page("IdentityProviderList", [document for document, _ in self._of(cluster_id).providers.values()])

    def _create_provider(self, cluster_id: str) -> Response:
        body, known = request.get_json(), self._of(cluster_id).providers.values()
        require(all(each["name"] != body["name"] for each, _ in known), "The identity provider already exists", 409)
        passwords = {user["username"]: _valid(user["password"]) for user in body["htpasswd"]["users"]["items"]}
        return reply(self.add_provider(self._clusters[cluster_id], body["name"], passwords, SECONDS_TO_GO_LIVE), 201)

    def _delete_provider(self, cluster_id: str, provider: str) -> Response:
        """The tokens of its users go on working."""
        self._users(cluster_id, provider)
        del self.accounts[cluster_id].providers[provider]
        return reply(None, 204)

    def _list_users(self, cluster_id: str, provider: str) -> Response:
        return page(
            "HTPasswdUserList", [{"id": user.id, "username": user.name} for user in self._users(cluster_id, provider)]
        )

    def _set_password(self, cluster_id: str, provider: str, user_id: str) -> Response:
        for user in self._users(cluster_id, provider):
            if user.id == user_id:
                user.passwords.append(
                    (self._context.now() + SECONDS_TO_GO_LIVE, _valid(request.get_json()["password"]))
                )
                return reply({"id": user.id, "username": user.name})
        raise Refusal(404, f"User '{user_id}' not found")

    def _add_member(self, cluster_id: str, group: str) -> Response:
        members, name = self._of(cluster_id).members, request.get_json()["id"]
        require((group, name) not in members, f"User '{name}' already exists in group '{group}'")
        members[group, name] = self._context.now() + SECONDS_TO_JOIN_GROUP
        return reply({"kind": "User", "id": name}, 201)

    def _member(self, cluster_id: str, group: str, name: str) -> Response:
        members = self._of(cluster_id).members
        require((group, name) in members, f"User '{name}' not found", 404)
        if request.method == "GET":
            return reply({"kind": "User", "id": name})
        del members[group, name]
        return reply(None, 204)

    def _list_credentials(self, cluster_id: str) -> Response:
        issued = self._of(cluster_id, external_auth=True).break_glass
        return page("BreakGlassCredentialList", matching(document for _, document in issued))

    def _create_credential(self, cluster_id: str) -> Response:
        issued, body = self._of(cluster_id, external_auth=True).break_glass, request.get_json()
        life = datetime.fromisoformat(body["expiration_timestamp"]) - datetime.now(UTC)
        require(
            timedelta(minutes=10) <= life <= timedelta(hours=24), "The expiration must be in 10 minutes to 24 hours"
        )
        require(re.fullmatch(r"[-.\w]{1,35}", body["username"]), "The username is not valid")
        document = {"kind": "BreakGlassCredential", "id": secrets.token_hex(8), "status": "created", **body}
        issued.append((self._context.now() + SECONDS_TO_ISSUE, document))
        return reply(document, 201)

    def _credential(self, cluster_id: str, key: str) -> Response:
        ready, document = next(
            each for each in self._of(cluster_id, external_auth=True).break_glass if each[1]["id"] == key
        )
        if self._context.now() < ready:
            return reply(document)
        inside = self._clusters[cluster_id].inside
        life = datetime.fromisoformat(document["expiration_timestamp"]) - datetime.now(UTC)
        user = f"system:customer-break-glass:{document['username']}"
        kubeconfig = inside.control_plane.kubeconfig(inside.url, user, ["system:masters"], life).read_text()
        return reply(document | {"status": "issued", "kubeconfig": kubeconfig})

    def _front(self, cluster: RosaCluster, raw: socket.socket) -> None:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*self._context.serving)
        tls.load_verify_locations(cluster.inside.control_plane.authority.certificate)
        tls.verify_mode = ssl.CERT_OPTIONAL
        with tls.wrap_socket(raw, server_side=True) as client:
            asked = Request.read(client)
            if asked.path == _DISCOVERY:
                issuer = f"{self._oauth.url}/{cluster.id}"
                metadata = {"issuer": issuer, "authorization_endpoint": f"{issuer}/oauth/authorize"}
                asked.answer(200, json.dumps(metadata), "application/json")
                return
            certificate: Any = client.getpeercert()
            if certificate:
                *groups, name = (entry[0][1] for entry in certificate["subject"])
                asked.impersonate(cluster.inside, name, groups)
            asked.forward(cluster.inside)

    def _authorize(self, cluster_id: str) -> Any:
        accounts, given = self.accounts[cluster_id], request.authorization
        if not request.headers.get("X-CSRF-Token"):
            return Response("A non-empty X-CSRF-Token header is required to receive basic-auth challenges", 401)
        provider = given and self._provider_of(accounts, given.username, given.password)
        if not given or not provider:
            return Response("", 401, {"WWW-Authenticate": 'Basic realm="openshift"'})
        name, implicit = str(given.username), f"{self._oauth.url}/{cluster_id}/oauth/token/implicit"
        if accounts.identities.setdefault(name, provider) != provider:
            return Response("Could not create user.", 500)
        token = f"sha256~{secrets.token_urlsafe(32)}"
        accounts.tokens[token] = name
        return redirect(f"{implicit}#{urlencode({'access_token': token, 'expires_in': 86400, 'token_type': 'Bearer'})}")

    def _provider_of(self, accounts: Accounts, name: str | None, password: str | None) -> str | None:
        for document, users in list(accounts.providers.values()):
            for user in (user for user in users if user.name == name):
                live = [each for since, each in user.passwords if since <= self._context.now()]
                if live[-1:] == [password]:
                    return str(document["name"])
        return None

    def _review(self, cluster_id: str) -> Response:
        accounts, review = self.accounts[cluster_id], request.get_json()
        status: Json = {"authenticated": False}
        if name := accounts.tokens.get(review["spec"]["token"]):
            now = self._context.now()
            groups = [group for (group, user), since in list(accounts.members.items()) if user == name and since <= now]
            status = {"authenticated": True, "user": {"username": name, "groups": groups}}
        return reply(review | {"status": status})


def _valid(password: str) -> str:
    patterns = (r"^[!-~]{14,}$", r"[a-z]", r"[A-Z]", r"[^a-zA-Z]")
    require(all(re.search(pattern, password) for pattern in patterns), "The password does not meet the requirements")
    return password
