# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Which requirements file has a package. A module cannot read those files, since it may run on a bastion."""

from __future__ import annotations

_ARO_HCP, _PRIVATE_CLUSTER = "requirements-aro-hcp.txt", "requirements-private-cluster.txt"
_AZURE = (_ARO_HCP, _PRIVATE_CLUSTER)
# The packages that only some runbooks need.
_FILES = {
    **dict.fromkeys(["azure-core", "azure-identity", "azure-mgmt-compute"], _AZURE),
    "azure-mgmt-redhatopenshifthcp": (_ARO_HCP,),
    **dict.fromkeys(["azure-mgmt-authorization", "azure-mgmt-msi", "azure-mgmt-resource"], _AZURE),
    **dict.fromkeys(["azure-mgmt-dns", "azure-mgmt-network", "azure-mgmt-privatedns"], _AZURE),
    **dict.fromkeys(["charset-normalizer", "sushy", "werkzeug"], ("requirements-add-nodes.txt",)),
    **dict.fromkeys(["oci", "pyvmomi"], ("requirements-boot.txt",)),
}


def how_to_install(package: str, python: str) -> str:
    command = f"{python} -m pip install {package}"
    files = " or ".join(_FILES.get(package, ["requirements.txt", "the requirements file of your runbook"]))
    return f"Install the collection's {files} with 'pip install -r', or only this package with: {command}"
