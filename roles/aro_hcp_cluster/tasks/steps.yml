---
- name: Create the network, the key vault and the identities
  runbook.openshift.aro_hcp_infra:
    location: "{{ aro_hcp_cluster_location }}"
    tags: "{{ aro_hcp_cluster_tags | default(omit) }}"
    skip_checks: "{{ aro_hcp_cluster_skip_checks }}"
    wait_timeout: "{{ aro_hcp_cluster_wait_timeout }}"
    options: "{{ aro_hcp_cluster_infra }}"
  register: __aro_hcp_cluster_infra

- name: Create the cluster
  runbook.openshift.aro_hcp_cluster:
    location: "{{ aro_hcp_cluster_location }}"
    version: "{{ aro_hcp_cluster_version | default(omit) }}"
    infra: "{{ __aro_hcp_cluster_infra.infra | default(omit, true) }}"
    tags: "{{ aro_hcp_cluster_tags | default(omit) }}"
    pull_secret: "{{ aro_hcp_cluster_pull_secret | default(omit, true) }}"
    external_auth: "{{ aro_hcp_cluster_external_auth | default(omit, true) }}"
    skip_checks: "{{ aro_hcp_cluster_skip_checks }}"
    wait_timeout: "{{ aro_hcp_cluster_wait_timeout }}"
    options: "{{ aro_hcp_cluster_options }}"
  register: __aro_hcp_cluster_made

- name: Get a credential if the host asks for one
  ansible.builtin.include_role:
    name: runbook.openshift.cluster_access
    tasks_from: credential
  when: __aro_hcp_cluster_made.applied and cluster_access_request_admin | default(false) | bool

- name: Create the first pool of a cluster that declares none
  runbook.openshift.nodepool_set:
    provider: aro_hcp
    pools: "{{ aro_hcp_cluster_first_pools }}"
    owner: "{{ nodepools_owner | default(omit) }}"
    report_unlisted: false
    skip_checks: "{{ aro_hcp_cluster_skip_checks }}"
    wait_timeout: "{{ aro_hcp_cluster_wait_timeout }}"
  when:
    - openshift_nodepools | default([], true) | length == 0
    - __aro_hcp_cluster_made.nodepool_names | length == 0
    - aro_hcp_cluster_first_pools | length > 0
