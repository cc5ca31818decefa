"""Machines that boot from an image: each fetches it, installs, files both of its requests and becomes a Node."""

from __future__ import annotations

import base64
import json
import threading
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network

import urllib3
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from .. import Json
from ..context import Context
from ..kubernetes.api import Api, timestamp
from ..kubernetes.kubelets import restart_pods
from ..kubernetes.machines import MACHINE_CONFIG, NODES, set_ready, set_unknown
from ..openshift.identity import CONFIG, MACHINE_CONFIG_POOLS
from ..pki import PEM, subject
from . import nmstate
from .disks import Disk, factory_disks, install, system_on
from .joiner import IMAGE_BYTES

CSRS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
BOOTSTRAPPER = "system:serviceaccount:openshift-machine-config-operator:node-bootstrapper"
SECONDS_TO_INSTALL, SECONDS_TO_FIND_VM, SECONDS_TO_ASK_AGAIN = 12, 20, 15 * 60
SECONDS_TO_NOTICE = 40
MACHINE_NETWORKS = {4: ip_network("192.0.2.0/24"), 6: ip_network("2001:db8::/64")}
UNINITIALIZED = {"key": "node.cloudprovider.kubernetes.io/uninitialized", "value": "true", "effect": "NoSchedule"}


def request_spec(node: str, names: Iterable[str] | None = None, usages: Iterable[str] = ()) -> Json:
    """A serving request if it has `names`, and otherwise a client's."""
    serving = names is not None
    builder = x509.CertificateSigningRequestBuilder().subject_name(subject(f"system:node:{node}", ["system:nodes"]))
    if alternatives := [
        x509.IPAddress(ip_address(each)) if each[0].isdigit() else x509.DNSName(each) for each in names or []
    ]:
        builder = builder.add_extension(x509.SubjectAlternativeName(alternatives), critical=False)
    request = builder.sign(ec.generate_private_key(ec.SECP256R1()), hashes.SHA256()).public_bytes(PEM)
    return {
        "request": base64.b64encode(request).decode(),
        "signerName": f"kubernetes.io/{'kubelet-serving' if serving else 'kube-apiserver-client-kubelet'}",
        "usages": list(usages) or ["digital signature", "server auth" if serving else "client auth"],
    }


def file_request(
    api: Api,
    node: str,
    *,
    names: Iterable[str] | None = None,
    user: str = "",
    usages: Iterable[str] = (),
    **spec: object,
) -> str:
    """The API server notes who really filed it."""
    serving, spec = names is not None, request_spec(node, names, usages) | spec
    user = user or (f"system:node:{node}" if serving else BOOTSTRAPPER)
    acting = {"Impersonate-User": user} | ({} if "serviceaccount" in user else {"Impersonate-Group": "system:nodes"})
    return str(
        api.request("POST", CSRS, {"metadata": {"generateName": "csr-"}, "spec": spec}, headers=acting)["metadata"][
            "name"
        ]
    )


def register(
    api: Api, name: str, ips: str | list[str], system: str = "", taints: Iterable[Json] = (), machine_id: str = ""
) -> None:
    """It has the configuration of the pool worker, whatever labels it gets later."""
    config = api.get(f"{MACHINE_CONFIG_POOLS}/worker").get("spec", {}).get("configuration", {}).get("name", "")
    notes = {"currentConfig": config, "desiredConfig": config, "state": "Done"}
    annotations = {f"{MACHINE_CONFIG}/{key}": value for key, value in notes.items()}
    room = {"cpu": "4", "memory": "16Gi", "pods": "250"}
    addresses = [{"type": "InternalIP", "address": each} for each in ([ips] if isinstance(ips, str) else ips)]
    addresses.append({"type": "Hostname", "address": name})
    status = {
        "addresses": addresses,
        "capacity": room,
        "allocatable": room,
        "nodeInfo": {"systemUUID": system, "machineID": machine_id, "kubeletVersion": "v1.33.8"},
    }
    labels = {"kubernetes.io/hostname": name, "node-role.kubernetes.io/worker": "", "sandbox/added": ""}
    metadata = {"name": name, "labels": labels, "annotations": annotations}
    api.silent_nodes.discard(name)
    api.request("POST", NODES, {"metadata": metadata, "spec": {"taints": list(taints)}, "status": status})
    set_ready(api, name, True)


def fetched(url: str) -> Callable[[int, int], bytes]:
    """As a BMC reads its virtual drive."""

    def read(start: int, end: int) -> bytes:
        reply = urllib3.request("GET", url, headers={"Range": f"bytes={start}-{end}"}, retries=False)
        if reply.status != 206:
            raise OSError(f"no range from {url}: {reply.status}")
        return reply.data

    return read


@dataclass
class Kubelet:
    """That of one installed system. Its certificate stays valid, so it registers again at any start."""

    context: Context
    api: Api
    name: str
    ips: list[str]
    system: str
    machine_id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def start(self, taints: Iterable[Json] = ()) -> None:
        if self.api.get(f"{NODES}/{self.name}"):
            self.api.silent_nodes.discard(self.name)
            set_ready(self.api, self.name, True)
            restart_pods(self.api, self.name)
        else:
            register(self.api, self.name, self.ips, self.system, taints, self.machine_id)

    def fall_silent(self) -> None:
        """Its machine is off, or has lost the network. Its Node stays Ready for a while."""

        def notice() -> None:
            if self.name in self.api.silent_nodes:
                set_unknown(self.api, self.name)

        self.api.silent_nodes.add(self.name)
        timer = threading.Timer(SECONDS_TO_NOTICE * self.context.pace, self.context.attempt, [notice])
        timer.daemon = True
        timer.start()


class _Halted(Exception):
    pass


@dataclass
class Server:
    """`address` is what DHCP gives it. `stalls` is a validation that fails for as long as it is set.

    `fails` is why its install ends in an error. `guest` has the addresses that a cloud controller finds on its VM
    besides the kubelet's, and is None for bare metal, which no cloud controller finds.
    """

    mac: str
    address: str
    uuid: str = field(default_factory=lambda: str(uuid.uuid4()))
    stalls: str = ""
    fails: str = ""
    guest: list[Json] | None = None
    # Its address on the machine network, for each IP version in which it has one.
    ips: dict[int, str] = field(default_factory=dict)
    boots: int = 0
    said: list[str] = field(default_factory=list)
    disks: list[Disk] = field(default_factory=factory_disks)
    # A fault: its system does not shut down when it is asked to.
    hangs: bool = False
    kubelet: Kubelet | None = None
    _halt: threading.Event = field(default_factory=threading.Event)

    def halt(self) -> None:
        self._halt.set()

    def start_from_disk(self) -> str:
        """A start without the image ends any install. It returns the system that runs then, if there is one."""
        self.halt()
        if self.kubelet and system_on(self.disks):
            self.kubelet.start()
        return system_on(self.disks)

    def power_off(self) -> None:
        self.halt()
        if self.kubelet:
            self.kubelet.fall_silent()

    def run_as(self, context: Context, api: Api, name: str) -> None:
        """Make it a node at once, as if it had been installed long ago."""
        install(self.disks, {}, name)
        self.kubelet = Kubelet(context, api, name, [self.address], self.uuid)
        self.kubelet.start()

    def boot(self, context: Context, api: Api, read: Callable[[int, int], bytes]) -> None:
        self.halt()
        self._halt, self.boots = threading.Event(), self.boots + 1

        def run(halt: threading.Event = self._halt) -> None:
            def pause(seconds: float) -> None:
                if halt.wait(seconds * context.pace) or context.stopped.is_set():
                    raise _Halted

            try:
                self._join(context, api, self._install(read, pause), pause)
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
        self._configure(host.get("networkConfig", {}))
        name: str = host.get("hostname", self.mac.replace(":", "-"))
        self.said.append("Assisted Service API is available")
        if len(name) > 63:
            self.stalls = f"hostname is too long, must be 63 characters or less. Hostname: {name}"
        if self.stalls:
            self.said.append(f"Host {name}: updated status from discovering to insufficient ({self.stalls})")
        while self.stalls:
            pause(1)
        self.kubelet = None
        install(self.disks, host.get("rootDeviceHints", {}), name)
        for stage in ("Writing image to disk: 50%", "Rebooting"):
            pause(SECONDS_TO_INSTALL / 2)
            read(IMAGE_BYTES // 2, IMAGE_BYTES - 1)
            self.said.append(f"Host: {name}, reached installation stage {stage}")
            if self.fails:
                self.said.append(f"Host {name}: updated status from installing-in-progress to error ({self.fails})")
                self.said.append(f"Uploaded logs for host {name}")
                raise _Halted
        return name

    def _configure(self, network: Json) -> None:
        leases, self.ips = {4: self.address, 6: f"2001:db8::{self.address.rpartition('.')[2]}"}, {}
        for version, machines in MACHINE_NETWORKS.items():
            if static := [each for each in nmstate.static(network, version) if ip_address(each) in machines]:
                self.ips[version] = static[0]
            elif nmstate.dynamic(network, version):
                self.ips[version] = leases[version]

    def _join(self, context: Context, api: Api, name: str, pause: Callable[[float], None]) -> None:
        services = api.get(f"{CONFIG}/networks/cluster")["status"]["serviceNetwork"]
        versions = [ip_network(each).version for each in services]
        if versions[0] not in self.ips:
            return
        self.said.append("First CSR Pending approval")
        while not _issued(api, file_request(api, name), pause, lambda: False):
            pause(2)
        pause(0)
        platform = api.get(f"{CONFIG}/infrastructures/cluster")["spec"]["platformSpec"]["type"]
        cloud = platform in ("VSphere", "Nutanix")
        ips = [self.ips[version] for version in versions if version in self.ips]
        self.kubelet = Kubelet(context, api, name, ips, self.uuid)
        self.kubelet.start([UNINITIALIZED] * cloud)
        if len(ips) < len(versions):
            set_ready(api, name, False)
        else:
            self.said.append("Node is Ready")
        if cloud and self.guest is not None:
            threading.Thread(target=_initialize, args=(api, name, self.guest, pause), daemon=True).start()
        pause(2)
        _keep_serving_certificate(api, name, pause)


def _issued(api: Api, request: str, pause: Callable[[float], None], outdated: Callable[[], bool]) -> bool:
    """Whether it is, before the kubelet stops waiting for it."""
    for _ in range(SECONDS_TO_ASK_AGAIN):
        if "certificate" in api.get(f"{CSRS}/{request}").get("status", {}):
            return True
        if outdated():
            break
        pause(1)
    return False


def _keep_serving_certificate(api: Api, name: str, pause: Callable[[float], None]) -> None:
    """A kubelet asks whenever its Node has an address that its certificate lacks."""
    covered: set[str] = set()

    def addresses() -> set[str]:
        return {each["address"] for each in api.get(f"{NODES}/{name}").get("status", {}).get("addresses", [])}

    while wanted := addresses():
        pause(0)
        if not wanted <= covered:
            request = file_request(api, name, names=sorted(wanted))
            if _issued(api, request, pause, lambda: addresses() != wanted):
                covered = wanted
        pause(5)


def _initialize(api: Api, name: str, found: list[Json], pause: Callable[[float], None]) -> None:
    """The cloud controller removes its taint first, and only then writes the addresses."""
    with suppress(_Halted):
        pause(SECONDS_TO_FIND_VM)
        node = api.get(f"{NODES}/{name}")
        taints = [each for each in node["spec"].get("taints", []) if each["key"] != UNINITIALIZED["key"]]
        api.patch(f"{NODES}/{name}", {"spec": {"taints": taints}})
        pause(3)
        api.patch(f"{NODES}/{name}/status", {"status": {"addresses": node["status"]["addresses"] + found}})
