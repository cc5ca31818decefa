"""Everything in the sandbox, and the environment through which a command finds it."""

from __future__ import annotations

import base64
import json
import os
import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml

from . import Json
from .acm.hub import Hub
from .azure.cloud import NEW, Azure
from .binaries import ensure_binaries
from .context import Context
from .hypershift.management import NAME, ManagementCluster
from .kubernetes.cluster import Cluster
from .ocm.cloud import Rosa
from .onprem.datacenter import Datacenter
from .openshift.residents import Residents

# Whatever could lead a command to a real cluster or cloud.
_FOREIGN = (
    "AZURE_",
    "ANSIBLE_AZURE_",
    "K8S_AUTH_",
    "KUBE",
    "IDENTITY_",
    "MSI_",
    "OCM_",
    "ROSA_",
    "RHCS_",
    "RUNBOOK_MANAGEMENT_",
    "RUNBOOK_HUB_",
)
_FROM_THE_START = ("aro-lab", "rosa-hcp", "rosa-classic", "onprem", "management")


def support_dates() -> dict[str, str]:
    """The sandbox's releases do not age. ROSA's have their dates in OCM."""
    return dict.fromkeys(("4.20", "4.21", "4.22", "4.23"), str(datetime.now(UTC).date() + timedelta(days=365)))


class World:
    def __init__(self, pace: float = 1.0, *, with_new_host: bool = False) -> None:
        """`with_new_host` adds the host aro-new to the inventory. Its cluster takes a minute to create."""
        self.folder = Path(tempfile.mkdtemp(prefix="runbook-sandbox-"))
        self.context = Context(self.folder, pace)
        self.defects = self.context.defects
        self.clusters = {name: Cluster(self.context, name) for name in (*_FROM_THE_START, NAME, "hub")}
        self.azure = Azure(self.context, self.clusters["aro-lab"])
        self.rosa = Rosa(self.context, self.clusters["rosa-hcp"], self.clusters["rosa-classic"])
        self.private = ManagementCluster(self.azure.arm, self.azure.compute, self.clusters)
        self.azure.serve_new_clusters(self.private.directory, self.clusters)
        self.services = [self.azure.arm, self.rosa.ocm]
        self.datacenter = Datacenter(self.clusters["onprem"])
        self.hub = Hub(self.clusters)
        self._lab_pods = Residents(self.clusters["aro-lab"], hosted=True)
        self.clusters["aro-lab"].installers += [self._lab_pods.install, self._lab_pods.settle]
        onprem_pods = Residents(self.clusters["onprem"], hosted=False)
        self.clusters["onprem"].installers += [onprem_pods.install, onprem_pods.settle]
        self._lab_at_rest: object = None
        self.inventory = self.folder / "inventory.yml"
        self.inventory.write_text(yaml.safe_dump(self.groups(with_new_host=with_new_host)))

    def __enter__(self) -> World:
        return self

    def __exit__(self, *_: object) -> None:
        self.context.stopped.set()
        for cluster in self.clusters.values():
            cluster.gate.stop()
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
        lab = self.clusters["aro-lab"]
        # New nodes would make its pods start again.
        is_lab_untouched = lab.started and self.azure.lab_state() == self._lab_at_rest
        self.azure.sandboxed.reset()
        for cluster in self.clusters.values():
            cluster.alerts.clear()
            if cluster.started:
                for work in ("nodepools", "nodes", "upgrade"):
                    cluster.api.delete(f"/api/v1/namespaces/kube-system/configmaps/runbook-openshift-{work}")
        self.azure.version_operator.reset()
        with self.context.lock:
            self.azure.reset(keep_lab_pools=is_lab_untouched)
            self.azure.lifecycle.reset()
        self.rosa.reset()
        self.private.reset()
        self.datacenter.reset()
        self.hub.reset()
        if lab.started:
            self.azure.settle_lab()
            self._lab_pods.settle(lab.api)
            self._lab_at_rest = self.azure.lab_state()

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

    def groups(self, *, with_new_host: bool) -> Json:
        def host(name: str, variables: Json) -> Json:
            kubeconfig = str(self.clusters[name].admin_kubeconfig)
            return {
                name: {
                    "ansible_connection": "local",
                    "openshift_lab": True,
                    "openshift_kubeconfig": kubeconfig,
                    "audit_end_of_life": support_dates(),
                    **variables,
                }
            }

        aro = host("aro-lab", self.azure.host_variables())
        if with_new_host:
            common = {key: aro["aro-lab"][key] for key in ("ansible_connection", "openshift_lab", "audit_end_of_life")}
            aro[NEW] = common | self.azure.new_host_variables()
        return {
            "aro_hcp": {"hosts": aro},
            "rosa": {
                "hosts": host("rosa-hcp", {"openshift_provider": "rosa"})
                | host("rosa-classic", {"openshift_provider": "rosa"})
            },
            "private_clusters": {
                "hosts": {
                    NAME: {
                        "ansible_connection": "local",
                        "openshift_lab": True,
                        "audit_end_of_life": support_dates(),
                        **self.private.host_variables(),
                    }
                }
            },
            "on_premises": {"hosts": host("onprem", {"openshift_lab": True, **self.datacenter.host_variables()})},
        }
