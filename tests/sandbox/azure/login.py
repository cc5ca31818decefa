"""Microsoft Entra's token endpoint and a managed identity endpoint, for one tenant with two applications."""

from __future__ import annotations

import secrets
import time

import jwt
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Response, jsonify, request

from ..web import Service, reply

TENANT = "7e000000-0000-4000-8000-000000000001"
CLIENT_ID = "c1000000-0000-4000-8000-000000000002"
# That of the HyperShift operator, which has only the roles that it was given.
OPERATOR_CLIENT_ID = "c1000000-0000-4000-8000-000000000005"


class Login:
    def __init__(self, service: Service) -> None:
        self._url = service.url
        self.secret, self.federated_token, self.identity_header = (secrets.token_hex(16) for _ in range(3))
        self.certificates: list[x509.Certificate] = []
        self.lifetime = 3600
        self.operator_secrets = {self.secret}
        self._expiry: dict[str, float] = {}
        self._clients: dict[str, str] = {}
        app = service.app
        app.get("/metadata/endpoints")(self._endpoints)
        app.get("/<tenant>/v2.0/.well-known/openid-configuration")(self._configuration)
        app.post("/<tenant>/oauth2/v2.0/token")(self._token)
        app.get("/identity/token")(self._managed_identity)

    def accepts(self, token: str) -> bool:
        return self._expiry.get(token, 0) > time.time()

    def issue(self, client: str = CLIENT_ID) -> str:
        token = secrets.token_hex(16)
        self._expiry[token], self._clients[token] = time.time() + self.lifetime, client
        return token

    def caller(self) -> str:
        """The application that sent the request being answered."""
        return self._clients[request.headers["Authorization"].removeprefix("Bearer ")]

    def knows(self, client: str, secret: str | None) -> bool:
        return secret in {CLIENT_ID: {self.secret}, OPERATOR_CLIENT_ID: self.operator_secrets}.get(client, ())

    def _endpoints(self) -> Response:
        sign_in = {"loginEndpoint": self._url, "audiences": [f"{self._url}/"]}
        cloud = {"name": "Sandbox", "resourceManager": f"{self._url}/", "authentication": sign_in, "suffixes": {}}
        return jsonify([cloud] if request.args.get("api-version") == "2019-05-01" else cloud)

    def _configuration(self, tenant: str) -> Response:
        if tenant != TENANT:
            return _refusal("invalid_tenant", f"AADSTS90002: Tenant '{tenant}' not found.", 400)
        base = f"{self._url}/{tenant}"
        return reply(
            {
                "issuer": f"{base}/v2.0",
                "authorization_endpoint": f"{base}/oauth2/v2.0/authorize",
                "token_endpoint": f"{base}/oauth2/v2.0/token",
            }
        )

    def _token(self, tenant: str) -> Response:
        form = request.form
        if tenant != TENANT or form["client_id"] not in (CLIENT_ID, OPERATOR_CLIENT_ID):
            return _refusal(
                "unauthorized_client", f"AADSTS700016: Application '{form['client_id']}' was not found.", 400
            )
        if not form["scope"].startswith(self._url):
            return _refusal("invalid_resource", f"AADSTS500011: The resource {form['scope']} was not found.", 400)
        if "client_assertion" in form and not self._trusts(form["client_assertion"]):
            return _refusal("invalid_client", "AADSTS700027: The client assertion is not valid.", 401)
        if "client_assertion" not in form and not self.knows(form["client_id"], form.get("client_secret")):
            return _refusal("invalid_client", "AADSTS7000215: Invalid client secret provided.", 401)
        token = self.issue(form["client_id"])
        return reply({"token_type": "Bearer", "access_token": token, "expires_in": self.lifetime})

    def _trusts(self, assertion: str) -> bool:
        for key in (certificate.public_key() for certificate in self.certificates):
            try:
                if isinstance(key, rsa.RSAPublicKey):
                    return bool(jwt.decode(assertion, key, ["RS256", "PS256"], audience=request.base_url, leeway=60))
            except jwt.InvalidTokenError:
                continue
        return assertion == self.federated_token

    def _managed_identity(self) -> Response:
        """The App Service protocol, which IDENTITY_ENDPOINT and IDENTITY_HEADER select."""
        if request.headers.get("X-IDENTITY-HEADER") != self.identity_header:
            return reply({"statusCode": 401, "message": "Unauthorized"}, 401)
        expires = str(int(time.time()) + self.lifetime)
        token = {"access_token": self.issue(), "expires_on": expires, "token_type": "Bearer"}
        return reply({**token, "resource": request.args["resource"]})


def _refusal(code: str, description: str, status: int) -> Response:
    return reply({"error": code, "error_description": description}, status)
