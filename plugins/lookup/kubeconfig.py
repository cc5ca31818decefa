# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

DOCUMENTATION = r"""
name: kubeconfig
short_description: Give the host's sign-in to oc and to kubernetes.core
version_added: 0.2.0
description:
  - Writes a kubeconfig with only this host's cluster, however the host variables name that. It may be a file and a
    context, a token, a credential in memory, or an ACM hub.
  - The file is in Ansible's private temporary folder on the control node, and is removed when the run ends.
  - It refuses a host that names no cluster, and a cluster that lacks the ID C(openshift_cluster_id). It does not work
    with C(openshift_port_forward), since that tunnel lasts only as long as one of our tasks.
author: The runbook.openshift contributors (!UNKNOWN)
options: {}
"""

EXAMPLES = r"""
- name: Read the backup job
  kubernetes.core.k8s_info:
    kubeconfig: "{{ lookup('runbook.openshift.kubeconfig') }}"
    kind: CronJob
    namespace: ocp-etcd-backup

- name: Read it with oc
  ansible.builtin.command: oc get cronjob --namespace ocp-etcd-backup
  environment:
    KUBECONFIG: "{{ lookup('runbook.openshift.kubeconfig') }}"
  changed_when: false
"""

RETURN = r"""
_list:
  description: The path of the file.
  type: list
  elements: path
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._core.dicts import Json
from ..module_utils._core.errors import RunbookError
from ..plugin_utils._own_kubeconfig import kubeconfig_of


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: Json, **_options: Any) -> list[str]:
        try:
            return [str(kubeconfig_of(variables, self._templar.template))]
        except RunbookError as error:
            raise AnsibleLookupError(str(error)) from None
