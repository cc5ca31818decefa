"""A stand-in for `node-joiner`, in the pods that the real `oc adm node-image` makes."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml
from cryptography.hazmat.primitives.serialization import load_ssh_public_key

from .. import Json
from ..binaries import ensure_binaries
from ..kubernetes.api import Api, timestamp
from ..kubernetes.cluster import Cluster
from ..kubernetes.streams import Stream
from ..openshift.identity import CONFIG
from . import nmstate

TOKEN = "/api/v1/namespaces/openshift-config/secrets/agent-auth-token"
# An image is its settings in one line, and then zeros up to this size.
IMAGE_BYTES = 1 << 19
_STAGES = {
    "add-nodes-cluster-inspection": "Gathering additional information from the target cluster",
    "create-manifest": "Creating internal configuration manifests",
    "ignition": "Rendering ISO ignition",
    "fetch-base-iso": "Retrieving the base ISO image",
    "generate-iso": "Generating ISO image",
}
_NEVER = "0001-01-01T00:00:00Z"
_HOST_KEYS = {"hostname", "interfaces", "networkConfig", "rootDeviceHints"}


class Joiner:
    """`progress` gives what the installer on an address has said so far."""

    def __init__(self, cluster: Cluster, api: Api, progress: Callable[[str], list[str]]) -> None:
        self._context, self._api, self._progress = cluster.context, api, progress
        self.configs: list[Json] = []
        # Faults: a build never ends, or fails with this message.
        self.hangs, self.failure = False, ""
        # And the programs whose first output oc loses, each once and in turn.
        self.lost: list[str] = []
        cluster.streams.handlers[""] = self._handle

    def _handle(self, stream: Stream) -> None:
        pod = f"/api/v1/namespaces/{stream.namespace}/pods/{stream.pod}"
        script = self._api.get(pod)["spec"]["containers"][0]["command"][-1]
        if "monitor" in script:
            stream.text(self._monitor(pod, script.split()[2:]))
            return
        assets = self._context.folder / stream.namespace
        if not assets.exists():
            assets.mkdir()
            self._context.attempt(lambda: self._build(stream.namespace, assets, pxe="--pxe" in script))
        if stream.verb == "containerLogs":
            stream.text((assets / "log").read_text().splitlines())
            return
        program, *arguments = (each.replace("/assets", str(assets)) for each in stream.query["command"])
        if self.lost[:1] == [program]:
            stream.loses_first_output = bool(self.lost.pop(0))
        stream.execute([{"rsync": str(ensure_binaries() / "rsync"), "cat": "cat"}.get(program, "false"), *arguments])

    def _build(self, namespace: str, assets: Path, *, pxe: bool) -> None:
        config = yaml.safe_load(
            self._api.get(f"/api/v1/namespaces/{namespace}/configmaps/nodes-config")["data"]["nodes-config.yaml"]
        )
        self.configs.append(config)
        unreadable = next(_reading_faults(config), "")
        error = unreadable or self.failure or next(self._faults(config), "")
        if not error and not self.hangs:
            content = json.dumps({"config": config, "expires_at": self._token()}).encode() + b"\n"
            arch = {"arm64": "aarch64"}.get(config.get("cpuArchitecture"), "x86_64")
            ends = ["-initrd.img", "-rootfs.img", "-vmlinuz"] + [".ipxe"] * ("bootArtifactsBaseURL" in config)
            for name in [f"boot-artifacts/node.{arch}{end}" for end in ends] if pxe else [f"node.{arch}.iso"]:
                (assets / name).parent.mkdir(exist_ok=True)
                (assets / name).write_bytes(content.ljust(IMAGE_BYTES, b"\0"))
        last = f"level=fatal msg={error}" if error else "level=debug msg=Generating Agent Installer ISO..."
        (assets / "log").write_text(f"time={timestamp()} {last}")
        if self._api.get(f"{CONFIG}/clusterversions/version")["status"]["desired"]["version"].startswith("4.17."):
            if not self.hangs:
                (assets / "exit_code").write_text(str(int(bool(error))))
            return
        # The report ends with its last stage, so one that has no stage never does.
        times = {"start_time": timestamp(), "end_time": _NEVER if self.hangs or unreadable else timestamp()}
        stages = [{"id": name, "description": words, **times} for name, words in _STAGES.items()]
        reached = 0 if unreadable else 1 if error or self.hangs else len(stages)
        result = {"exit_code": 1, "error_message": error} if error else {"exit_code": 0}
        report = {
            "id": "report-addnodes",
            **times,
            "stages": stages[:reached],
            "result": None if self.hangs else result,
        }
        (assets / "report.json").write_text(json.dumps(report, indent=2))

    def _faults(self, config: Json) -> Iterator[str]:
        nodes = self._api.items("/api/v1/nodes")
        taken = {each["address"]: node["metadata"]["name"] for node in nodes for each in node["status"]["addresses"]}
        for host in config["hosts"]:
            network = host.get("networkConfig", {})
            if not host.get("interfaces"):
                yield "at least one interface must be defined for each node"
            if (name := host.get("hostname")) in taken:
                yield f"hostname conflict found. The configured hostname {name} is already used in the cluster"
            for address in taken.keys() & {*nmstate.static(network, 4), *nmstate.static(network, 6)}:
                user = f"the cluster node {taken[address]}"
                yield f"address conflict found. The configured address {address} is already used by {user}"
            for fault in nmstate.faults(network, {each["name"] for each in host["interfaces"]}):
                yield f"staticNetwork configuration is not valid: {fault}"

    def _token(self) -> str:
        """The stored one while it has a day left."""
        now = datetime.now(UTC)
        stored: str = self._api.get(TOKEN).get("metadata", {}).get("annotations", {}).get("expiresAt", "")
        if stored and datetime.fromisoformat(stored) - now >= timedelta(hours=24):
            return stored
        expiry = (now + timedelta(hours=48)).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._api.delete(TOKEN)
        metadata = {"name": "agent-auth-token", "annotations": {"updatedAt": timestamp(), "expiresAt": expiry}}
        self._api.create(
            TOKEN.rpartition("/")[0],
            {"metadata": metadata, "data": {"agentAuthToken": base64.b64encode(b"x").decode()}},
        )
        return expiry

    def _monitor(self, pod: str, addresses: list[str]) -> Iterator[str]:
        said = dict.fromkeys(addresses, 0)
        while "deletionTimestamp" not in self._api.get(pod).get("metadata", {"deletionTimestamp": ""}):
            for address in addresses:
                news = self._progress(address)[said[address] :]
                said[address] += len(news)
                yield from (f"time={timestamp()} level=info msg=Node {address}: {text}" for text in news)
            if all(self._progress(address)[-1:] == ["Node is Ready"] for address in addresses):
                ended = {
                    "name": "node-joiner-monitor",
                    "image": "installer",
                    "imageID": "",
                    "ready": False,
                    "restartCount": 0,
                }
                self._api.patch(
                    f"{pod}/status",
                    {"status": {"containerStatuses": [ended | {"state": {"terminated": {"exitCode": 0}}}]}},
                )
                return
            if self._context.stopped.wait(0.2):
                return


def _reading_faults(config: Json) -> Iterator[str]:
    """Those that are found before the first stage."""
    if not config.get("hosts"):
        yield "at least one host must be defined"
    for host in config.get("hosts", []):
        yield from (f'unknown field "{key}"' for key in host.keys() - _HOST_KEYS)
    if "sshKey" in config:
        try:
            load_ssh_public_key(config["sshKey"].splitlines()[0].encode())
        except ValueError:
            yield f'sshKey: Invalid value: "{config["sshKey"]}": ssh: no key found'
