"""Machines that boot from an image: each fetches it, installs, files both of its requests and becomes a Node."""

from __future__ import annotations

import base64
import json
import threading
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from ipaddress import ip_address

import urllib3
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from .. import Json
from ..context import Context
from ..kubernetes.api import Api, timestamp
from ..kubernetes.machines import NODES, set_ready
from ..pki import PEM, subject
from .disks import Disk, factory_disks, install, system_on
from .joiner import IMAGE_BYTES

CSRS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
BOOTSTRAPPER = "system:serviceaccount:openshift-machine-config-operator:node-bootstrapper"
SECONDS_TO_INSTALL = 12
UNINITIALIZED = {"key": "node.cloudprovider.kubernetes.io/uninitialized", "value": "true", "effect": "NoSchedule"}


def file_request(
    api: Api,
    node: str,
    *,
    names: Iterable[str] | None = None,
    user: str = "",
    usages: Iterable[str] = (),
    **spec: object,
) -> str:
    """A serving request if it has `names`, and otherwise a client's. The API server notes who really filed it."""
    serving = names is not None
    builder = x509.CertificateSigningRequestBuilder().subject_name(subject(f"system:node:{node}", ["system:nodes"]))
    if alternatives := [
        x509.IPAddress(ip_address(each)) if each[0].isdigit() else x509.DNSName(each) for each in names or []
    ]:
        builder = builder.add_extension(x509.SubjectAlternativeName(alternatives), critical=False)
    request = builder.sign(ec.generate_private_key(ec.SECP256R1()), hashes.SHA256()).public_bytes(PEM)
    spec = {
        "request": base64.b64encode(request).decode(),
        "signerName": f"kubernetes.io/{'kubelet-serving' if serving else 'kube-apiserver-client-kubelet'}",
        "usages": list(usages) or ["digital signature", "server auth" if serving else "client auth"],
    } | spec
    user = user or (f"system:node:{node}" if serving else BOOTSTRAPPER)
    acting = {"Impersonate-User": user} | ({} if "serviceaccount" in user else {"Impersonate-Group": "system:nodes"})
    return str(
        api.request("POST", CSRS, {"metadata": {"generateName": "csr-"}, "spec": spec}, headers=acting)["metadata"][
            "name"
        ]
    )


def register(api: Api, name: str, address: str, system: str = "", taints: Iterable[Json] = ()) -> None:
    room = {"cpu": "4", "memory": "16Gi", "pods": "250"}
    addresses = [{"type": "InternalIP", "address": address}, {"type": "Hostname", "address": name}]
    status = {
        "addresses": addresses,
        "capacity": room,
        "allocatable": room,
        "nodeInfo": {"systemUUID": system, "kubeletVersion": "v1.33.8"},
    }
    labels = {"kubernetes.io/hostname": name, "node-role.kubernetes.io/worker": "", "sandbox/added": ""}
    api.request(
        "POST",
        NODES,
        {"metadata": {"name": name, "labels": labels}, "spec": {"taints": list(taints)}, "status": status},
    )
    set_ready(api, name, True)


def fetched(url: str) -> Callable[[int, int], bytes]:
    """As a BMC reads its virtual drive."""

    def read(start: int, end: int) -> bytes:
        reply = urllib3.request("GET", url, headers={"Range": f"bytes={start}-{end}"}, retries=False)
        if reply.status != 206:
            raise OSError(f"no range from {url}: {reply.status}")
        return reply.data

    return read


class _Halted(Exception):
    pass


@dataclass
class Server:
    """`address` is what DHCP gives it. `stalls` is a validation that fails for as long as it is set."""

    mac: str
    address: str
    uuid: str = field(default_factory=lambda: str(uuid.uuid4()))
    stalls: str = ""
    boots: int = 0
    said: list[str] = field(default_factory=list)
    disks: list[Disk] = field(default_factory=factory_disks)
    _halt: threading.Event = field(default_factory=threading.Event)

    def halt(self) -> None:
        self._halt.set()

    def start_from_disk(self) -> str:
        """A start without the image ends any install. It returns the system that runs then, if there is one."""
        self.halt()
        return system_on(self.disks)

    def boot(self, context: Context, api: Api, read: Callable[[int, int], bytes]) -> None:
        self.halt()
        self._halt, self.boots = threading.Event(), self.boots + 1

        def run(halt: threading.Event = self._halt) -> None:
            def pause(seconds: float) -> None:
                if halt.wait(seconds * context.pace) or context.stopped.is_set():
                    raise _Halted

            try:
                self._join(api, self._install(read, pause), pause)
            except _Halted:
                return
            except (OSError, urllib3.exceptions.HTTPError) as error:
                self.said.append(f"Cannot read the boot medium: {type(error).__name__}")

        threading.Thread(target=context.attempt, args=(run,), daemon=True).start()

    def _install(self, read: Callable[[int, int], bytes], pause: Callable[[float], None]) -> str:
        image = json.loads(read(0, IMAGE_BYTES // 2).partition(b"\n")[0])
        if image["expires_at"] < timestamp():
            raise _Halted
        host: Json = next(
            (each for each in image["config"]["hosts"] if each["interfaces"][0]["macAddress"] == self.mac), {}
        )
        cards = host.get("networkConfig", {}).get("interfaces", [])
        self.address = next(
            (each["ip"] for card in cards for each in card.get("ipv4", {}).get("address", [])), self.address
        )
        name: str = host.get("hostname", self.mac.replace(":", "-"))
        self.said.append("Assisted Service API is available")
        if self.stalls:
            self.said.append(f"Host {name}: updated status from discovering to insufficient ({self.stalls})")
        while self.stalls:
            pause(1)
        install(self.disks, host.get("rootDeviceHints", {}), name)
        for stage in ("Writing image to disk: 50%", "Rebooting"):
            pause(SECONDS_TO_INSTALL / 2)
            read(IMAGE_BYTES // 2, IMAGE_BYTES - 1)
            self.said.append(f"Host: {name}, reached installation stage {stage}")
        return name

    def _join(self, api: Api, name: str, pause: Callable[[float], None]) -> None:
        request = file_request(api, name)
        self.said.append("First CSR Pending approval")
        while "certificate" not in api.get(f"{CSRS}/{request}").get("status", {}):
            pause(1)
        pause(0)
        register(api, name, self.address, self.uuid)
        pause(2)
        file_request(api, name, names=[name, self.address])
        self.said.append("Node is Ready")
