"""Everything in the sandbox, and the environment through which a command finds it."""

from __future__ import annotations

import base64
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import yaml

from . import Json
from .azure.cloud import Azure
from .binaries import ensure_binaries
from .context import Context
from .hypershift.management import NAME, ManagementCluster
from .kubernetes.cluster import Cluster
from .ocm.cloud import Rosa
from .onprem.datacenter import Datacenter
from .openshift.residents import Residents

# Whatever could lead a command to a real cluster or cloud.
_FOREIGN = ("AZURE_", "ANSIBLE_AZURE_", "K8S_AUTH_", "KUBE", "IDENTITY_", "MSI_", "OCM_", "ROSA_", "RHCS_")
_FROM_THE_START = ("aro-lab", "rosa-hcp", "rosa-classic", "onprem", "management")


class World:
    def __init__(self, pace: float = 1.0) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="runbook-sandbox-"))
        self.context = Context(self.folder, pace)
        self.defects = self.context.defects
        self.clusters = {name: Cluster(self.context, name) for name in (*_FROM_THE_START, NAME)}
        self.azure = Azure(self.context, self.clusters["aro-lab"])
        self.rosa = Rosa(self.context, self.clusters["rosa-hcp"], self.clusters["rosa-classic"])
        self.private = ManagementCluster(self.azure.arm, self.azure.compute, self.clusters)
        self.services = [self.azure.arm, self.rosa.ocm]
        self.datacenter = Datacenter(self.clusters["onprem"])
        self._lab_pods = Residents(self.clusters["aro-lab"], hosted=True)
        self.clusters["aro-lab"].installers += [self._lab_pods.install, self._lab_pods.settle]
        self.clusters["onprem"].installers.append(Residents(self.clusters["onprem"], hosted=False).install)
        self.inventory = self.folder / "inventory.yml"
        self.inventory.write_text(yaml.safe_dump(self._groups()))

    def __enter__(self) -> World:
        return self

    def __exit__(self, *_: object) -> None:
        self.context.stopped.set()
        for cluster in self.clusters.values():
            cluster.gate.close()
        self.context.processes.stop()
        for service in self.context.services:
            service.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start_clusters(self, named_in: str | None = None) -> None:
        """On a busy machine, a control plane that starts at a client's first request outlasts the client's patience.

        With `named_in`, only those start whose kubeconfig's path is in that text.
        """
        for name in _FROM_THE_START:
            cluster = self.clusters[name]
            if not cluster.started and (named_in is None or f"{cluster.control_plane.folder}/" in named_in):
                cluster.api.ready()

    def reset(self) -> None:
        """Put the clouds, and the operators' settings, back as they were at the start."""
        self.azure.sandboxed.reset()
        for cluster in self.clusters.values():
            if cluster.started:
                cluster.api.delete("/api/v1/namespaces/kube-system/configmaps/runbook-openshift-nodepools")
        with self.context.lock:
            self.azure.reset()
        self.rosa.reset()
        self.private.reset()
        self.datacenter.reset()
        if self.clusters["aro-lab"].started:
            self._lab_pods.settle(self.clusters["aro-lab"].api)

    def secrets(self) -> list[str]:
        """A part of each credential that must show nowhere."""
        admins = [json.loads(each.admin_kubeconfig.read_bytes()) for each in list(self.clusters.values())]
        keys = [base64.b64decode(each["users"][0]["user"]["client-key-data"]).decode() for each in admins]
        keys.append((self.folder / "signing.key").read_text())
        pull_secret = json.loads((self.folder / "pull-secret.json").read_bytes())["auths"]["registry.example"]["auth"]
        passwords = (self.azure.arm.login.secret, self.rosa.ocm.sso.secret, self.datacenter.bmc.password, pull_secret)
        return [*passwords, self.azure.sandboxed.auth, *(key.splitlines()[2] for key in keys)]

    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN)}
        programs = [
            Path(sys.executable).parent,
            Path(__file__).parent / "bin",
            ensure_binaries(),
            os.environ.get("PATH", os.defpath),
        ]
        return {
            **inherited,
            **self.azure.environment(),
            **self.rosa.environment(),
            "PATH": os.pathsep.join(map(str, programs)),
            "ANSIBLE_INVENTORY": str(self.inventory),
            "ANSIBLE_PYTHON_INTERPRETER": sys.executable,
            "AZURE_CONFIG_DIR": str(self.folder / "az"),
            "KUBECONFIG": str(self.clusters["aro-lab"].admin_kubeconfig),
            "REQUESTS_CA_BUNDLE": str(self.context.authority.certificate),
            "SANDBOX_DIR": str(self.folder),
            # ansible-core 2.19 prints this at every start beside a recent cryptography.
            "PYTHONWARNINGS": "ignore:DSA is deprecated",
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,localhost"),
        }

    def _groups(self) -> Json:
        def host(name: str, variables: Json) -> Json:
            kubeconfig = str(self.clusters[name].admin_kubeconfig)
            return {
                name: {
                    "ansible_connection": "local",
                    "openshift_lab": True,
                    "openshift_kubeconfig": kubeconfig,
                    **variables,
                }
            }

        return {
            "aro_hcp": {"hosts": host("aro-lab", self.azure.host_variables())},
            "rosa": {
                "hosts": host("rosa-hcp", {"openshift_provider": "rosa"})
                | host("rosa-classic", {"openshift_provider": "rosa"})
            },
            "private_clusters": {
                "hosts": {NAME: {"ansible_connection": "local", "openshift_lab": True, **self.private.host_variables()}}
            },
            "on_premises": {"hosts": host("onprem", self.datacenter.host_variables())},
        }
