---
- name: Audit the placement
  runbook.openshift.infra_placement_info:
    node_selector: "{{ infra_audit_node_selector | default(infra_nodes_node_selector | default(omit)) }}"
    taints: "{{ infra_audit_taints | default(omit) }}"
  register: __infra_audit

- name: Require a sound placement
  ansible.builtin.assert:
    that: __infra_audit_problems | length == 0
    fail_msg: "{{ __infra_audit_problems | join(' ') }}"
    quiet: true
  vars:
    __infra_audit_problems: "{{ __infra_audit.checks | runbook.openshift.problems(infra_audit_fail_on, ansible_check_mode) }}"
