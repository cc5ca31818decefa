---
- name: Require the cluster's name to be repeated
  ansible.builtin.fail:
    msg: Nothing was destroyed. To destroy this cluster, set private_cluster_confirm_destroy to {{ __private_cluster_name }}.
  when: private_cluster_confirm_destroy | default('', true) | trim | lower != __private_cluster_name

- name: Destroy the cluster
  runbook.openshift.hosted_cluster:
    state: absent
    infra_id: "{{ private_cluster_infra_id | default(omit) }}"
    dns_zone_rg_name: "{{ private_cluster_infra.dns_zone_rg_name | default(omit) }}"
    delete_resource_groups: "{{ private_cluster_delete_resource_groups }}"
    skip_checks: "{{ private_cluster_skip_checks }}"
    wait_timeout: "{{ private_cluster_wait_timeout }}"
  register: __private_cluster_gone

- name: Remove the infrastructure of a cluster that was never made
  runbook.openshift.hosted_cluster_infra:
    state: absent
    infra_id: "{{ __private_cluster_gone.infra_id }}"
    delete_resource_groups: "{{ private_cluster_delete_resource_groups }}"
    skip_checks: "{{ private_cluster_skip_checks }}"
    wait_timeout: "{{ private_cluster_wait_timeout }}"
    options: "{{ private_cluster_infra }}"
  when: __private_cluster_gone.changes | selectattr('kind', 'eq', 'hosted cluster') | list | length == 0

- name: Remove the identities that are left
  runbook.openshift.hosted_cluster_iam:
    state: absent
    infra_id: "{{ __private_cluster_gone.infra_id }}"
    resource_group_name: "{{ private_cluster_infra.resource_group_name | default(omit) }}"
    skip_checks: "{{ private_cluster_skip_checks }}"
    wait_timeout: "{{ private_cluster_wait_timeout }}"
    options: "{{ private_cluster_iam }}"

- name: Remove the OIDC issuer, unless one was given
  runbook.openshift.oidc_issuer:
    state: absent
    infra_id: "{{ __private_cluster_gone.infra_id }}"
    skip_checks: "{{ private_cluster_skip_checks }}"
    wait_timeout: "{{ private_cluster_wait_timeout }}"
    options: "{{ private_cluster_issuer }}"
  when: __private_cluster_owns_issuer | bool

- name: Remove the NAT subnet if that is asked for, and no cluster uses it
  runbook.openshift.private_link:
    state: absent
    keep_if_used: true
    skip_checks: "{{ private_cluster_skip_checks }}"
    wait_timeout: "{{ private_cluster_wait_timeout }}"
    options: "{{ private_link_subnet | default({}) }}"
  when: private_cluster_remove_nat_subnet | bool
