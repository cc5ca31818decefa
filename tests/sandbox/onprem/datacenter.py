"""The cluster `onprem`, and the servers in its racks that are not nodes yet."""

from __future__ import annotations

import base64
import json

from .. import Json
from ..kubernetes.api import Api
from ..kubernetes.cluster import Cluster
from ..kubernetes.machines import Group
from ..openshift import crds
from ..openshift.cluster_version import VersionOperator
from ..openshift.identity import CONFIG, Identity, config_object, create_namespaces
from ..openshift.machine_config import ADDED_NODES
from .bmc import Bmc
from .disks import factory_disks
from .joiner import TOKEN, Joiner
from .servers import BOOTSTRAPPER, CSRS, Server, fetched

VERSION = "4.20.8"
RECORDS = "/api/v1/namespaces/kube-system/configmaps?labelSelector=runbook.openshift/boot"
WORKER_KEYS = "/apis/machineconfiguration.openshift.io/v1/machineconfigs"
_NETWORKS = {4: ("172.30.0.0/16", "10.128.0.0/14"), 6: ("fd02::/112", "fd01::/48")}
_SETTINGS = "/api/v1/namespaces/openshift-config"


class Datacenter:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.context = cluster, cluster.context
        self.servers = [Server(f"52:54:00:aa:00:{number:02}", f"192.0.2.{100 + number}") for number in range(1, 21)]
        self.bmc = Bmc(
            self.context, self.servers, lambda server, url: server.boot(self.context, cluster.api, fetched(url))
        )
        self._joiner: Joiner | None = None
        for role, replicas in (("master", 3), ("worker", 2)):
            labels = {f"node-role.kubernetes.io/{role}": "", "kubernetes.io/arch": "amd64"}
            group = Group(role, replicas, VERSION, lambda _: ({}, ""), labels, hosted=False)
            cluster.fleet.add(group)
            cluster.fleet.fill(group)
        self.version_operator = VersionOperator(cluster, VERSION, hosted=False)
        identity = Identity(cluster, VERSION, {"type": "None"}, hosted=False)
        cluster.installers += [identity.install, self.version_operator.install, self._install]

    @property
    def joiner(self) -> Joiner:
        self.cluster.api.ready()
        assert self._joiner
        return self._joiner

    def host(self, number: int, **more: object) -> Json:
        server = self.servers[number - 1]
        return {
            "hostname": f"worker-{number}",
            "mac": server.mac,
            "ip": server.address,
            "redfish": {"address": self.bmc.address(server)},
            **more,
        }

    def host_variables(self) -> Json:
        static = {
            "ip": "192.0.2.12/24",
            "gateway": "192.0.2.1",
            "dns": "192.0.2.53",
            "labels": {"example.com/rack": "12"},
        }
        return {
            "add_nodes_hosts": [self.host(1), self.host(2, **static)],
            "add_nodes_defaults": {"redfish": {"username": "admin", "password": self.bmc.password}},
            "add_nodes_dest": str(self.context.folder / "images" / "onprem.iso"),
        }

    def reset(self) -> None:
        for number, server in enumerate(self.servers, 1):
            server.halt()
            server.disks = factory_disks()
            server.boots, server.said, server.stalls, server.address = 0, [], "", f"192.0.2.{100 + number}"
            server.fails, server.guest, server.ips = "", None, {}
            server.hangs, server.kubelet = False, None
        self.bmc.reset()
        if self._joiner:
            self.cluster.api.silent_nodes.clear()
            # Kubernetes would delete their pods only after 40 s.
            added = [node["metadata"]["name"] for node in self.cluster.api.items(ADDED_NODES)]
            self.cluster.api.delete(ADDED_NODES)
            for name in added:
                self.cluster.fleet.collect(name)
        self.version_operator.reset()
        if self._joiner:
            self._joiner.hangs, self._joiner.failure, self._joiner.configs = False, "", []
            self._joiner.lost = []
            self.configure(self.cluster.api)
            for path in (CSRS, RECORDS, TOKEN):
                self.cluster.api.delete(path)
            # A build that was killed leaves its namespace.
            for metadata in (each["metadata"] for each in self.cluster.api.items("/api/v1/namespaces")):
                if metadata["name"].startswith("openshift-node-joiner-") and "deletionTimestamp" not in metadata:
                    self.cluster.api.delete(f"/api/v1/namespaces/{metadata['name']}")

    def configure(
        self, api: Api, *, platform: str = "None", families: tuple[int, ...] = (4,), version: str = VERSION
    ) -> None:
        """What kind of cluster it is, until the next reset."""
        api.patch(f"{CONFIG}/infrastructures/cluster", {"spec": {"platformSpec": {"type": platform}}})
        api.patch(f"{CONFIG}/clusterversions/version/status", {"status": {"desired": {"version": version}}})
        ranges = {
            "serviceNetwork": [_NETWORKS[each][0] for each in families],
            "clusterNetwork": [{"cidr": _NETWORKS[each][1]} for each in families],
        }
        api.delete(f"{CONFIG}/networks/cluster")
        api.create(f"{CONFIG}/networks", config_object("Network", "cluster", ranges, ranges))

    def _install(self, api: Api) -> None:
        create_namespaces(api, "openshift-config")
        crds.install(api, ["networks.config.openshift.io"], self.context.upstream)
        self.configure(api)
        images = {"images.json": json.dumps({"installer": "registry.example/installer"})}
        api.create(f"{_SETTINGS}/configmaps", {"metadata": {"name": "installer-images"}, "data": images})
        pull_secret = {".dockerconfigjson": base64.b64encode(b'{"auths": {}}').decode()}
        api.create(f"{_SETTINGS}/secrets", {"metadata": {"name": "pull-secret"}, "data": pull_secret})
        keys = {"config": {"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["ssh-ed25519 AAAA"]}]}}}
        kind = {"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfig"}
        api.create(WORKER_KEYS, {**kind, "metadata": {"name": "99-worker-ssh"}, "spec": keys})
        binding = {
            "roleRef": {"kind": "ClusterRole", "name": "system:node-bootstrapper"},
            "subjects": [{"kind": "User", "name": BOOTSTRAPPER}],
        }
        api.create(
            "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings",
            {"metadata": {"name": "node-bootstrapper"}, **binding},
        )
        self._joiner = Joiner(
            self.cluster, api, lambda ip: next((each.said for each in self.servers if ip in each.ips.values()), [])
        )
