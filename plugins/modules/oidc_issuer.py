#!/usr/bin/python
# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
module: oidc_issuer
short_description: Create or delete the OIDC issuer of private hosted clusters
version_added: 0.2.0
description:
  - Does what C(ccoctl azure create-key-pair) and C(create-oidc-issuer) do, under the same names. That is an RSA key, a
    resource group, a storage account with a public container, the discovery document and the key set.
  - It never replaces or removes a key. A key that the issuer does not publish yet is added to the others. If the
    issuer has a key and the file O(signing_key) is missing, no new key is made.
  - Give each cluster an issuer of its own. Clusters that share one can sign in as each other's identities.
author: The runbook.openshift contributors (!UNKNOWN)
options:
  name:
    description: The issuer's name. It must be 3 to 24 letters and digits that no storage account in Azure has, unless
      O(storage_account_name) is given. Defaults to a name that is derived from O(cluster), O(infra_id) and the
      subscription.
    type: str
  cluster:
    description: The hosted cluster after which the issuer is named, if O(name) is left out.
    type: str
  infra_id:
    description: That cluster's infra ID. Defaults to its name.
    type: str
  location:
    description: The Azure region.
    type: str
  signing_key:
    description: The RSA private key in PEM, as a file or its content. If there is no such file and the issuer has no
      key, a key of 4096 bits is written there with mode 0600. Keep a copy in a safe place. The file is never deleted.
    type: path
  signing_key_content:
    description: O(signing_key) as text, for example from Vault.
    type: str
  resource_group_name:
    description: Defaults to C(<name>-oidc).
    type: str
  storage_account_name:
    description: Defaults to O(name).
    type: str
  blob_container_name:
    description: Defaults to O(name).
    type: str
  tags:
    description: Tags for each resource that is created.
    type: dict
  state:
    description: V(absent) deletes the storage account and its resource group, if they have our tag. It refuses while a
      federated credential in this subscription names the issuer, or a hosted cluster on the given management cluster
      does.
    type: str
    choices: [present, absent]
    default: present
extends_documentation_fragment:
  - runbook.openshift._connections.management
  - runbook.openshift._connections.azure
  - runbook.openshift._behaviour.change
  - runbook.openshift._behaviour.planned
"""

EXAMPLES = r"""
- name: Create the issuer
  runbook.openshift.oidc_issuer:
    name: paymentsissuer
    location: eastus
    signing_key: ~/payments-signing-key.pem
  register: issuer
"""

RETURN = r"""
issuer_url:
  description: The issuer's address. In check mode that of a new issuer is not known yet, and says so.
  type: str
  returned: with O(state=present)
key_id:
  description: The C(kid) of the signing key. It is null if the file is missing and no key was made.
  type: str
  returned: with O(state=present)
"""

from ..module_utils._clients.azure_signin import AZURE_OPTIONS
from ..module_utils._clients.management import MANAGEMENT_OPTIONS
from ..module_utils._core.input_files import secret_file_options
from ..module_utils._core.plan import PLANNED_OPTIONS
from ..module_utils._core.runner import CHANGE_OPTIONS, changing
from ..module_utils._core.standalone import run_module
from ..module_utils._hypershift.issuer.reconcile import plan_issuer

SPEC = {
    **{name: {"type": "str"} for name in ("name", "cluster", "infra_id", "location")},
    **{name: {"type": "str"} for name in ("resource_group_name", "storage_account_name", "blob_container_name")},
    **secret_file_options("signing_key"),
    "tags": {"type": "dict"},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    **MANAGEMENT_OPTIONS,
    **AZURE_OPTIONS,
    **CHANGE_OPTIONS,
    **PLANNED_OPTIONS,
}
WORK = changing(plan_issuer)


def main() -> None:
    run_module(SPEC, WORK)


if __name__ == "__main__":
    main()
