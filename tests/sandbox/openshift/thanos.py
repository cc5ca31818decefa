"""Thanos Querier: behind a Route with a CA of its own and a proxy that asks RBAC, and bare on its pod's loopback."""

from __future__ import annotations

import json
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import TCPServer

from flask import Flask, Response, request

from .. import Json
from ..kubernetes.api import Api, timestamp
from ..kubernetes.cluster import Cluster
from ..kubernetes.streams import Stream
from ..pki import Authority
from ..web import Server, reply
from . import crds
from .identity import create_namespaces

NAMESPACE, NAME = "openshift-monitoring", "thanos-querier"
LABELS = {"app.kubernetes.io/name": NAME}
_RIGHT = {"namespace": NAMESPACE, "verb": "get", "group": "monitoring.coreos.com", "resource": "prometheuses"}


def alert(name: str, severity: str, state: str = "firing", **labels: str) -> Json:
    labels = {"alertname": name, "severity": severity, "namespace": NAMESPACE} | labels
    return {"labels": labels, "annotations": {"summary": f"{name}."}, "state": state, "activeAt": timestamp()}


def publish_route(api: Api, namespace: str, name: str, url: str) -> None:
    """The host has a port, which no real Route has. So it is only in the status, where the schema lets it be."""
    route = {"apiVersion": "route.openshift.io/v1", "kind": "Route", "metadata": {"name": name}}
    status = {"ingress": [{"host": url.removeprefix("https://"), "routerName": "default"}]}
    spec = {"to": {"kind": "Service", "name": name}, "tls": {"termination": "reencrypt"}}
    api.create(f"/apis/route.openshift.io/v1/namespaces/{namespace}/routes", route | {"spec": spec, "status": status})


def install_routers(cluster: Cluster, api: Api) -> tuple[Path, Path]:
    """The files of the routers' default certificate and of its key."""
    crds.install(api, ["routes.route.openshift.io"], cluster.context.upstream)
    authority = Authority(cluster.control_plane.folder, "ingress-ca")
    files = authority.issue("router")
    create_namespaces(api, "openshift-config-managed")
    bundle = {"ca-bundle.crt": files[0].read_text() + authority.certificate.read_text()}
    published = {"metadata": {"name": "default-ingress-cert"}, "data": bundle}
    api.create("/api/v1/namespaces/openshift-config-managed/configmaps", published)
    return files


class Thanos:
    def __init__(self, cluster: Cluster, api: Api) -> None:
        self._cluster, self._api = cluster, api
        self.usual = [
            alert("Watchdog", "none"),
            alert("AlertmanagerReceiversNotConfigured", "warning"),
            alert("etcdHighFsyncDurations", "critical", "pending"),
        ]
        proxy = Flask(__name__)
        proxy.get("/api/v1/alerts")(self._authorized)
        create_namespaces(api, NAMESPACE)
        cluster.router_certificate = install_routers(cluster, api)
        publish_route(api, NAMESPACE, NAME, Server(cluster.context, proxy, cluster.router_certificate).url)
        spec = {"selector": LABELS, "ports": [{"name": "web", "port": 9091, "targetPort": "web"}]}
        api.create(f"/api/v1/namespaces/{NAMESPACE}/services", {"metadata": {"name": NAME}, "spec": spec})
        cluster.streams.handlers[NAMESPACE] = self._forward

    def _forward(self, stream: Stream) -> None:
        """As Go's server does, it keeps the connection open after its answer."""
        body = json.dumps(self._alerts()).encode()

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_GET(self) -> None:
                self.send_response_only(200 if self.path == "/api/v1/alerts" else 404)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        with TCPServer(("127.0.0.1", 0), Handler) as bare:
            threading.Thread(target=bare.handle_request, daemon=True).start()
            port = int(stream.query["port"][0])
            stream.forward(port, {9090: bare.server_address[1]}[port])

    def _alerts(self) -> Json:
        return {"status": "success", "data": {"alerts": self.usual + self._cluster.alerts}}

    def _authorized(self) -> Response:
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        user = token and reviewed_user(self._api, token)
        if not user:
            return Response("Unauthorized", 401)
        asked = {"user": user["username"], "groups": user.get("groups")}
        asked["resourceAttributes"] = _RIGHT | {"subresource": "api", "name": "k8s"}
        review = self._api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": asked})
        return (
            reply(self._alerts())
            if review["status"]["allowed"]
            else Response(f"Forbidden (user={user['username']})", 403)
        )


def reviewed_user(api: Api, token: str) -> Json | None:
    status = api.request("POST", "/apis/authentication.k8s.io/v1/tokenreviews", {"spec": {"token": token}})["status"]
    return dict(status["user"]) if status.get("authenticated") else None
