"""`private_link` with nothing to change, beside azure.azcollection's `azure_rm_subnet`."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from sandbox.azure.arm import OTHER_SUBSCRIPTION
from sandbox.binaries import CACHE
from sandbox.world import World

from .measure import Shell

_PEER = CACHE / "azcollection"


def no_change(world: World, shell: Shell) -> Iterator[str]:
    arm, management = world.azure.arm, world.private.cluster
    management.api.ready()
    options = {"management_kubeconfig": str(management.admin_kubeconfig), "address_prefix": "10.0.9.0/24"}
    ours = shell.playbook("ours", [{"runbook.openshift.private_link": options}])
    shell.run(ours)
    subnet = {
        "auth_source": "env",
        "resource_group": "management-rg",
        "virtual_network_name": "management-vnet",
        "name": "pls-nat-subnet",
        "address_prefix_cidr": options["address_prefix"],
        "private_link_service_network_policies": "Disabled",
    }
    environment = {
        "AZURE_SUBSCRIPTION_ID": OTHER_SUBSCRIPTION,
        "ARM_CLOUD_METADATA_URL": f"{arm.url}/metadata/endpoints?api-version=2019-05-01",
        "AZURE_DISABLE_INSTANCE_DISCOVERY": "true",
        "SSL_CERT_FILE": shell.environment["REQUESTS_CA_BUNDLE"],
    }
    packages = _install_peer()
    task = {"vars": {"ansible_python_interpreter": str(_PEER / "bin" / "python")}, "environment": environment}
    peer = shell.playbook("peer", [{"azure.azcollection.azure_rm_subnet": subnet, **task}])
    peer = f"ANSIBLE_COLLECTIONS_PATH={packages} {peer}"
    # It sets its own defaults on the subnet, once.
    shell.run(peer)
    for command in (ours, peer):
        if "changed=0" not in shell.run(command):
            raise SystemExit(f"{command} changed something.")
    mine, theirs = shell.compare(ours, peer)
    yield f"private_link, no change     {mine.seconds:5.1f} s, {mine.megabytes:4.0f} MB"
    yield f"azure_rm_subnet, no change  {theirs.seconds:5.1f} s, {theirs.megabytes:4.0f} MB"
    yield f"  {mine.seconds / theirs.seconds:.2f} of its time (limit: 0.75)"


def _install_peer() -> Path:
    """It pins its own SDKs. Release 3.21 can be sent to another cloud, and is taken from the package that has it."""
    install = [str(_PEER / "bin" / "pip"), "install", "--quiet"]
    subprocess.run([sys.executable, "-m", "venv", _PEER], check=True)
    subprocess.run([*install, "--no-deps", "--ignore-requires-python", "ansible==14.5.0"], check=True)
    (packages,) = _PEER.glob("lib/*/site-packages")
    wanted = packages / "ansible_collections/azure/azcollection/requirements.txt"
    subprocess.run([*install, "--requirement", wanted], check=True)
    return packages
