---
- name: Look at the cluster
  runbook.openshift.audit_info:
    placement: "{{ infra_nodes_state is defined or 'on_premises' in group_names }}"
    node_selector: "{{ infra_audit_node_selector | default(infra_nodes_node_selector | default(omit)) }}"
    expect_infra_nodes: "{{ infra_nodes_state | default('') == 'present' }}"
    health: "{{ audit_health }}"
    target_version: "{{ audit_target_version | default(omit, true) }}"
    alerts: "{{ audit_alerts }}"
    end_of_life: "{{ audit_end_of_life }}"
    rotated_certificates: "{{ audit_rotated_certificates }}"
    accepted: "{{ audit_accepted }}"
    taints: "{{ infra_audit_taints | default(omit) }}"
  # A failure is on record all the same.
  failed_when: false
