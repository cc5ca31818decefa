---
- name: Look at the cluster
  runbook.openshift.audit_info:
    placement: "{{ infra_nodes_state is defined or 'on_premises' in group_names }}"
    node_selector: "{{ infra_audit_node_selector | default(infra_nodes_node_selector | default(omit)) }}"
    taints: "{{ infra_audit_taints | default(omit) }}"
  # A failure is on record all the same.
  failed_when: false
