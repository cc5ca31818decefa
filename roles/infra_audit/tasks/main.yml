---
- name: Audit the placement
  runbook.openshift.infra_placement_info:
    node_selector: "{{ infra_audit_node_selector | default(infra_nodes_node_selector | default(omit)) }}"
    taints: "{{ infra_audit_taints | default(omit) }}"
    fail_on: "{{ infra_audit_fail_on }}"
