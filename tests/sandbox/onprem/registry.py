"""A registry with one release image, which names the installer's."""

from __future__ import annotations

import gzip
import hashlib
import io
import json
import tarfile

from flask import Response, request

from ..context import Context
from ..web import Service

_MANIFEST = "application/vnd.docker.distribution.manifest.v2+json"


def _digest(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


class Registry(Service):
    """It admits the user `mirror` with the password `secret`."""

    def __init__(self, context: Context, version: str) -> None:
        super().__init__(context, "registry")
        tag = {
            "name": "baremetal-installer",
            "from": {"kind": "DockerImage", "name": "registry.example/mirrored-installer"},
        }
        stream = {"kind": "ImageStream", "apiVersion": "image.openshift.io/v1", "metadata": {"name": version}}
        references, archive = json.dumps(stream | {"spec": {"tags": [tag]}}).encode(), io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as layer:
            entry = tarfile.TarInfo("release-manifests/image-references")
            entry.size = len(references)
            layer.addfile(entry, io.BytesIO(references))
        packed, files = gzip.compress(archive.getvalue()), {"type": "layers", "diff_ids": [_digest(archive.getvalue())]}
        config = json.dumps(
            {"architecture": "amd64", "os": "linux", "created": "2026-01-01T00:00:00Z", "rootfs": files}
        ).encode()
        parts = [
            {"mediaType": f"application/vnd.docker.{kind}", "size": len(data), "digest": _digest(data)}
            for kind, data in {"container.image.v1+json": config, "image.rootfs.diff.tar.gzip": packed}.items()
        ]
        manifest = json.dumps(
            {"schemaVersion": 2, "mediaType": _MANIFEST, "config": parts[0], "layers": parts[1:]}
        ).encode()
        self._blobs = {_digest(data): data for data in (config, packed, manifest)}
        self.host = self.url.removeprefix("https://")
        self.release = f"{self.host}/release@{_digest(manifest)}"
        self.app.get("/v2/", defaults={"path": ""})(self._serve)
        self.app.get("/v2/<path:path>")(self._serve)

    def _serve(self, path: str) -> Response:
        headers = {"Docker-Distribution-API-Version": "registry/2.0", "WWW-Authenticate": 'Basic realm="mirror"'}
        if getattr(request.authorization, "password", None) != "secret":
            return Response("", 401, headers)
        return Response(self._blobs.get(path.rpartition("/")[2], b""), 200, headers, content_type=_MANIFEST)
