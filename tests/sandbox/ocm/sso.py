"""Red Hat's token endpoint, for one service account and one user's offline token."""

from __future__ import annotations

import secrets
import time

import jwt
from flask import Response, request

from ..web import Service, reply

PATH = "/auth/realms/redhat-external/protocol/openid-connect/token"
CLIENT_ID = "5e000000-0000-4000-8000-000000000003"


class Sso:
    def __init__(self, service: Service) -> None:
        self.url = service.url + PATH
        self.secret, self._key = secrets.token_hex(16), secrets.token_hex(32)
        self.reset()
        service.app.post(PATH)(self._token)

    def reset(self) -> None:
        self.lifetime = 900
        self.offline_token = self._signed("Offline")
        # Whether each use of the offline token replaces it.
        self.rotate = False
        self._revoked_before = 0.0

    def revoke_access_tokens(self) -> None:
        self._revoked_before = time.time()

    def access_token(self) -> str:
        return self._signed("Bearer", issued=time.time())

    def refusal(self, header: str | None) -> str | None:
        if not header:
            return "Request doesn't contain the 'Authorization' header"
        try:
            issued = jwt.decode(header.removeprefix("Bearer "), self._key, ["HS256"])["issued"]
        except (jwt.InvalidTokenError, KeyError):
            return "Bearer token is malformed"
        return "Bearer token is expired" if issued < max(time.time() - self.lifetime, self._revoked_before) else None

    def _signed(self, kind: str, **claims: float) -> str:
        return jwt.encode({"typ": kind, "jti": secrets.token_hex(8), **claims}, self._key)

    def _token(self) -> Response:
        form, extra = request.form, {}
        if form["grant_type"] == "client_credentials":
            if (form["client_id"], form.get("client_secret")) != (CLIENT_ID, self.secret):
                return reply({"error": "invalid_client", "error_description": "Invalid client credentials"}, 401)
        elif (form["client_id"], form.get("refresh_token")) != ("cloud-services", self.offline_token):
            return reply({"error": "invalid_grant", "error_description": "Offline user session not found"}, 400)
        elif self.rotate:
            extra["refresh_token"] = self.offline_token = self._signed("Offline")
        return reply(
            {"access_token": self.access_token(), "token_type": "bearer", "expires_in": self.lifetime, **extra}
        )
