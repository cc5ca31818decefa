# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The Kubernetes API, as plain JSON.

The kubernetes package supplies the sign-in. Its models are left out: they cost more than the
requests do, and know none of OpenShift's kinds.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, TypedDict, TypeVar
from urllib.parse import quote, urlencode, urlsplit

from .._core.dicts import Json, dig, merge_patch, present
from .._core.errors import ApiError, needs, root_cause
from .._core.run import CLUSTER_ID, HUB_ID, MANAGEMENT_ID, Run
from .._core.trace import traced
from .kube_config import KubeTarget
from .kube_credentials import headers_of
from .kube_transport import connection_pool
from .retries import CONNECT_SECONDS, READ_SECONDS, retries, retries_of

PAGE_SIZE = 500
WATCH_SECONDS = 45
CONFLICT_TRIES = 8
MANAGER = "runbook.openshift"

T = TypeVar("T")


class _Listed(TypedDict):
    metadata: Json


@dataclass(frozen=True)
class Resource:
    """A collection in the API, perhaps within one namespace."""

    plural: str
    group: str = ""
    version: str = "v1"
    namespace: str = ""

    def within(self, namespace: str) -> Resource:
        return replace(self, namespace=namespace)

    def path(self, name: str = "") -> str:
        root = ["apis", self.group] if self.group else ["api"]
        scope = ["namespaces", self.namespace] if self.namespace else []
        return "".join(f"/{quote(part, safe='')}" for part in (*root, self.version, *scope, self.plural, name) if part)

    def describe(self, name: str = "") -> str:
        return self.plural + (f"/{name}" if name else "") + (f" in {self.namespace}" if self.namespace else "")


NODES = Resource("nodes")
PODS = Resource("pods")
NAMESPACES = Resource("namespaces")
SECRETS = Resource("secrets")
SERVICES = Resource("services")
EVENTS = Resource("events")
CONFIG_MAPS = Resource("configmaps")
CLAIMS = Resource("persistentvolumeclaims")
CSRS = Resource("certificatesigningrequests", "certificates.k8s.io")
DAEMON_SETS = Resource("daemonsets", "apps")
DEPLOYMENTS = Resource("deployments", "apps")
STATEFUL_SETS = Resource("statefulsets", "apps")
BUDGETS = Resource("poddisruptionbudgets", "policy")
CLUSTER_VERSIONS = Resource("clusterversions", "config.openshift.io")
INFRASTRUCTURES = Resource("infrastructures", "config.openshift.io")
CLUSTER_OPERATORS = Resource("clusteroperators", "config.openshift.io")
MACHINE_CONFIGS = Resource("machineconfigs", "machineconfiguration.openshift.io")
MACHINE_CONFIG_POOLS = Resource("machineconfigpools", "machineconfiguration.openshift.io")
IMAGE_MIRRORS = (
    Resource("imagedigestmirrorsets", "config.openshift.io"),
    Resource("imagecontentsourcepolicies", "operator.openshift.io", "v1alpha1"),
)
_ACCESS_REVIEWS = Resource("selfsubjectaccessreviews", "authorization.k8s.io")
_USER_REVIEWS = Resource("selfsubjectreviews", "authentication.k8s.io")


class Greeting(NamedTuple):
    """What any answer of the API server shows: its clock, and the certificate that it presented, in DER."""

    time: datetime | None
    certificate: bytes | None


class Kube:
    def __init__(self, run: Run, target: KubeTarget) -> None:
        # With a credential plugin, this is the sign-in.
        self.configuration = run.once(repr(target), target.configuration)
        with needs("kubernetes"):
            import urllib3

        self.run = run
        self._pool = run.once(("connections", repr(target)), lambda: connection_pool(self.configuration))
        self._timeout = urllib3.Timeout(connect=CONNECT_SECONDS, read=READ_SECONDS)
        # A write may be repeated: each is conditional on a resourceVersion, or creates an object by name.
        self._retries = retries()
        self.server: str = self.configuration.host
        self.address = target.tunnel or self.server
        self._served: set[tuple[str, str]] = set()
        self._id_kind = {"": CLUSTER_ID, "management_": MANAGEMENT_ID, "hub_": HUB_ID}[target.prefix]

    def cluster_id(self) -> str | None:
        """A management cluster may be plain Kubernetes, where the uid of kube-system serves as its ID."""
        if version := self.get(CLUSTER_VERSIONS, "version"):
            return str(version["spec"]["clusterID"])
        return dig(self.get(NAMESPACES, "kube-system"), "metadata", "uid")  # type: ignore[no-any-return]

    def greeting(self) -> Greeting:
        with self._request("GET", "/version", "ask for the version") as response:
            socket: Any = getattr(response.connection, "sock", None)
            certificate = socket.getpeercert(binary_form=True) if hasattr(socket, "getpeercert") else None
            response.read()
            time = response.headers.get("Date")
            return Greeting(parsedate_to_datetime(time) if time else None, certificate)

    def own_token(self) -> str | None:
        """The bearer token, if the cluster's other servers may be given it.

        A proxy that takes the cluster's name as a path may have been given a token for the whole fleet, and an
        impersonation would not hold there.
        """
        is_direct = self.address == self.server and not urlsplit(self.server).path
        if not is_direct or self.configuration.impersonation:
            return None
        values = [value for _, value in headers_of(self.configuration)]
        return next((value.removeprefix("Bearer ") for value in values if value.startswith("Bearer ")), None)

    def get(self, resource: Resource, name: str) -> Json | None:
        """One object, or None when it or its kind does not exist."""
        return self._find(resource.path(name), f"read {resource.describe(name)}")

    def serves(self, resource: Resource) -> bool:
        """Whether the API has this kind. Any signed-in user may ask. A no is asked again, as a CRD may have come."""
        path = f"/apis/{resource.group}/{resource.version}"
        if (path, resource.plural) not in self._served:
            group = self._find(path, f"discover {resource.group}")
            self._served.update((path, entry["name"]) for entry in dig(group, "resources") or [])
        return (path, resource.plural) in self._served

    def items(self, resource: Resource, **selectors: str) -> list[Json]:
        return self.snapshot(resource, **selectors)[0]

    def snapshot(
        self, resource: Resource, keep: Callable[[Json], Json] = dict, /, **selectors: str
    ) -> tuple[list[Json], str]:
        """What `keep` leaves of the objects that match `labelSelector` and `fieldSelector`, and where to watch from."""
        with needs("msgspec"):
            import msgspec

        # A whole page, decoded at once, would take ten times its size.
        decoder = msgspec.json.Decoder(msgspec.defstruct("Page", [("items", list[msgspec.Raw] | None)]))

        def read(page: bytes) -> list[Json]:
            return [keep(msgspec.json.decode(item)) for item in decoder.decode(page).items or []]  # type: ignore[attr-defined]

        return self._list(resource, selectors, read)

    def list_fields(self, resource: Resource, shape: type, keep: Callable[[Any], T], **selectors: str) -> list[T]:
        """What `keep` makes of each object of a large collection. Only the fields in the TypedDict `shape` are read."""
        with needs("msgspec"):
            import msgspec

        decoder = msgspec.json.Decoder(msgspec.defstruct("Page", [("items", list[shape] | None)]))  # type: ignore[valid-type]
        return self._list(resource, selectors, lambda page: list(map(keep, decoder.decode(page).items or [])))[0]  # type: ignore[attr-defined]

    def _list(self, resource: Resource, selectors: Json, read: Callable[[bytes], list[T]]) -> tuple[list[T], str]:
        """A list whose snapshot expires between two pages is begun again."""
        restarts = 0
        while True:
            try:
                return self._pages(resource, selectors, read)
            except ApiError as error:
                if error.status != 410 or (restarts := restarts + 1) > 2:
                    raise

    def _pages(self, resource: Resource, selectors: Json, read: Callable[[bytes], list[T]]) -> tuple[list[T], str]:
        """Each page is read while the next is on its way."""
        with needs("msgspec"):
            import msgspec

        doing = f"list {resource.describe()}"

        def fetch(token: str | None) -> tuple[bytes, Json]:
            query = {"limit": PAGE_SIZE, "continue": token, **selectors}

            def download() -> tuple[bytes, Json]:
                with self._request("GET", resource.path(), doing, query) as response:
                    page = response.read()
                    return page, msgspec.json.decode(page, type=_Listed)["metadata"]

            # Pods are too many to keep, and Secrets too secret.
            if resource.plural in (PODS.plural, SECRETS.plural):
                return download()
            return self.run.once((self._pool, resource, repr(query)), download)

        items: list[T] = []
        page, metadata = fetch(None)
        with ThreadPoolExecutor(1) as background:
            while token := metadata.get("continue"):
                coming = background.submit(fetch, token)
                items += read(page)
                page, metadata = coming.result()
        return items + read(page), metadata["resourceVersion"]

    def events(self, resource: Resource, since: str, **selectors: str) -> Iterator[Json]:
        """The events of one watch request, which the server ends after WATCH_SECONDS."""
        query = {"watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": WATCH_SECONDS, **selectors}
        doing = f"watch {resource.describe()}"
        with self._request("GET", resource.path(), doing, {**query, "resourceVersion": since}) as response:
            yield from map(json.loads, response)

    def can_i(self, verb: str, resource: Resource, subresource: str = "", name: str = "") -> bool:
        """Whether the user has a right. The question stores nothing, so it is asked in check mode too."""
        attributes = {"verb": verb, "group": resource.group, "resource": resource.plural, "subresource": subresource}
        body = {"spec": {"resourceAttributes": {**attributes, "namespace": resource.namespace, "name": name}}}
        doing = f"ask for the right to {verb} {resource.describe()}"
        return bool(dig(self._json("POST", _ACCESS_REVIEWS.path(), doing, body=body), "status", "allowed"))

    def groups(self) -> list[str]:
        """The user's own. This question stores nothing either."""
        review = self._json("POST", _USER_REVIEWS.path(), "ask for the user's groups", body={"metadata": {}})
        return dig(review, "status", "userInfo", "groups") or []

    def update(self, resource: Resource, name: str, make_patch: Callable[[Json], Json | None]) -> bool:
        """Apply the merge patch that `make_patch` computes from the live object; false if there was none to apply.

        If someone else writes first, the patch is computed again from their version, so they lose nothing.
        """
        doing = f"change {resource.describe(name)}"
        for _ in range(CONFLICT_TRIES):
            live = self.get(resource, name)
            patch = live and make_patch(live)
            if not live or not patch:
                return False
            metadata = {**patch.get("metadata", {}), "resourceVersion": live["metadata"]["resourceVersion"]}
            self.run.permit_write(f"a request to {doing}")
            try:
                self._json("PATCH", resource.path(name), doing, body={**patch, "metadata": metadata})
            except ApiError as error:
                if error.status not in (404, 409):
                    raise
            else:
                return True
        raise _contested(doing)

    def converge(self, resource: Resource, name: str, want: Callable[[Json | None], Json | None]) -> None:
        """Make an object what `want` makes of the live one, None being absent. A concurrent writer loses nothing."""
        for _ in range(CONFLICT_TRIES):
            live = self.get(resource, name)
            try:
                return self.store(resource, name, live, want(live))
            except ApiError as error:
                if error.status != 409 and not (error.status == 404 and live):
                    raise
        raise _contested(f"change {resource.describe(name)}")

    def delete(self, resource: Resource, read: Json) -> None:
        """Only that very object, whatever has changed in it. A later one of its name stays."""
        name, uid = read["metadata"]["name"], read["metadata"]["uid"]
        self.converge(resource, name, lambda live: None if dig(live, "metadata", "uid") == uid else live)

    def store(
        self, resource: Resource, name: str, live: Json | None, wanted: Json | None, *, dry_run: bool = False
    ) -> None:
        """Create, patch or delete, provided that the object is still `live`."""
        if live == wanted:
            return
        body: Json
        # A dry run asks about rights and webhooks. An operator's update of the status must not get in its way.
        unchanged = {} if dry_run else {"resourceVersion": dig(live, "metadata", "resourceVersion")}
        if wanted is None:
            verb, method, path, body = "delete", "DELETE", resource.path(name), {"preconditions": unchanged}
            # A DELETE that has a body takes its options from there alone.
            body |= {"dryRun": ["All"]} if dry_run else {}
        elif live is None:
            verb, method, path, body = "create", "POST", resource.path(), wanted
        else:
            verb, method, path, body = "change", "PATCH", resource.path(name), merge_patch(live, wanted)
            body["metadata"] = body.get("metadata", {}) | unchanged
        doing = f"{verb} {resource.describe(name)}"
        if not dry_run:
            self.run.permit_write(f"a request to {doing}")
        # Otherwise a field that the server does not know is dropped without a word.
        query = {"fieldManager": MANAGER, "fieldValidation": "Strict", "dryRun": "All" if dry_run else None}
        self._json(method, path, doing, query, body)

    def approve(self, requests: Resource, request: Json, message: str) -> None:
        """Only that very version of it. One that has changed or gone was dealt with by someone else."""
        name = request["metadata"]["name"]
        self.run.permit_write(f"the approval of {name}")
        verdict = {"type": "Approved", "status": "True", "reason": "RunbookOpenShift", "message": message}
        try:
            self._json(
                "PUT",
                f"{requests.path(name)}/approval",
                f"approve {name}",
                body=request | {"status": {"conditions": [verdict]}},
            )
        except ApiError as error:
            if error.status not in (404, 409):
                raise

    def log_tail(self, pod: Json, lines: int = 50) -> str:
        """The last lines that a pod's only container has written."""
        pods, name = PODS.within(pod["metadata"]["namespace"]), pod["metadata"]["name"]
        doing = f"read the log of {pods.describe(name)}"
        with self._request("GET", f"{pods.path(name)}/log", doing, {"tailLines": lines}) as reply:
            return str(reply.read().decode(errors="replace"))

    def evict(self, pod: Json, *, dry_run: bool = False) -> None:
        """Only that very pod. A refusal is not repeated here: a budget's 429 lasts until another pod is Ready."""
        name, namespace, uid = (pod["metadata"][key] for key in ("name", "namespace", "uid"))
        doing = f"evict pod {namespace}/{name}"
        if not dry_run:
            self.run.permit_write(f"a request to {doing}")
        query = {"dryRun": "All" if dry_run else None}
        body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        body["deleteOptions"] = {"preconditions": {"uid": uid}}
        try:
            with self._request(
                "POST", f"{PODS.within(namespace).path(name)}/eviction", doing, query, body, once=True
            ) as reply:
                reply.read()
        except ApiError as error:
            if error.status != 404:
                raise

    def _find(self, path: str, doing: str) -> Json | None:
        try:
            return self.run.read_once((self._pool, path), lambda: self._json("GET", path, doing))
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def _json(self, method: str, path: str, doing: str, query: Json | None = None, body: Json | None = None) -> Json:
        with self._request(method, path, doing, query, body) as response:
            document: Json = json.loads(response.data)
            return document

    @contextmanager
    def _request(
        self,
        method: str,
        path: str,
        doing: str,
        query: Json | None = None,
        body: Json | None = None,
        once: bool = False,
    ) -> Iterator[Any]:
        with needs("urllib3"):
            from urllib3.exceptions import HTTPError
            from urllib3.response import HTTPHeaderDict  # type: ignore[attr-defined]

        self.run.works_on(self._id_kind, f"the cluster at {self.server}", self.cluster_id)
        target = f"{path}?{urlencode(present(query or {}))}".rstrip("?")
        headers = HTTPHeaderDict(headers_of(self.configuration))
        headers.update({"Accept": "application/json", "User-Agent": "runbook.openshift"})
        if query and "limit" in query:
            # The server compresses only large answers. Otherwise it sends a page in a thousand small TLS records.
            headers["Accept-Encoding"] = "gzip"
        if body is not None:
            headers["Content-Type"] = "application/merge-patch+json" if method == "PATCH" else "application/json"
        try:
            with traced(method, self.server + target) as exchange:
                response = self._pool.request(
                    method,
                    self.address + target,
                    body=None if body is None else json.dumps(body),
                    headers=headers,
                    timeout=self._timeout,
                    retries=False if once else self._retries,
                    redirect=False,
                    preload_content=False,
                )
                exchange.answered(response.status, response.headers, retries_of(response))
            if response.status >= 300:
                raise self._refusal(doing, response.status, response.data)
            yield response
        except (HTTPError, OSError) as error:
            raise self._unreachable(error) from error
        except ValueError as error:
            raise ApiError(
                f"Could not {doing}: the answer from {self.server} is not JSON",
                "Check that this is the address of the API server and not of the console or a proxy.",
                code="unreachable",
            ) from error

    def _unreachable(self, error: Exception) -> ApiError:
        cause = root_cause(error)
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            return ApiError(
                f"The certificate of the Kubernetes API at {self.server} is not trusted ({cause})",
                "Give the cluster's CA as ca_cert, or in the kubeconfig.",
                code="untrusted",
            )
        return ApiError(
            f"Could not reach the Kubernetes API at {self.server} ({cause})",
            "Check the address, the kubeconfig, and the route or proxy from the machine that runs this task.",
            code="unreachable",
        )

    def _refusal(self, doing: str, status: int, body: bytes) -> ApiError:
        try:
            reply = json.loads(body)
        except ValueError:
            reply = {"message": _proxys_words(body)}
        remedy = {
            401: "Sign in again: the token or certificate has expired, was revoked or is for another cluster.",
            403: "Grant that right, or use an account that has it.",
        }.get(status, "Run again, and look at the API server's health if this persists." if status >= 429 else "")
        if status == 403 and "system:anonymous" in str(dig(reply, "message")):
            remedy = (
                "Nobody is signed in, as after 'oc logout'. Sign in again, or give a kubeconfig that has a credential."
            )
        cause = f"Could not {doing} at {self.server}: {status} {dig(reply, 'message') or ''}".strip()
        return ApiError(cause, remedy, code=dig(reply, "reason") or f"http_{status}", status=status)


def secret_value(secret: Json | None, key: str) -> bytes | None:
    value = dig(secret, "data", key)
    return None if value is None else base64.b64decode(value)


def _proxys_words(body: bytes) -> str:
    """A proxy in front of the API, such as ACM's, explains a refusal in plain text. A web page explains nothing."""
    text = " ".join(body[:300].decode(errors="replace").split())
    return "" if text.startswith("<") else text


def _contested(doing: str) -> ApiError:
    return ApiError(f"Could not {doing}: something else keeps changing it", "Run again.", code="conflict")
