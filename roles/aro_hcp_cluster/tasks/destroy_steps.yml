---
- name: Delete the cluster
  runbook.openshift.aro_hcp_cluster:
    state: absent
    skip_checks: "{{ aro_hcp_cluster_skip_checks }}"
    wait_timeout: "{{ aro_hcp_cluster_wait_timeout }}"
  register: __aro_hcp_cluster_gone

- name: Delete the network, the key vault and the identities
  runbook.openshift.aro_hcp_infra:
    state: absent
    resource_group: "{{ __aro_hcp_cluster_gone.resource_group }}"
    location: "{{ aro_hcp_cluster_location | default(omit) }}"
    skip_checks: "{{ aro_hcp_cluster_skip_checks }}"
    wait_timeout: "{{ aro_hcp_cluster_wait_timeout }}"
    options: "{{ aro_hcp_cluster_infra }}"
