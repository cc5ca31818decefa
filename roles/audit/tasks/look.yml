---
# A look that fails is in the evidence all the same.
- name: Show the cluster
  runbook.openshift.cluster_info:
    port_forward: false
  register: __audit_found
  failed_when: false
  when: __audit_managed | bool

- name: Look at what the provider runs
  when: __audit_cluster | length > 0
  block:
    - name: Look for the control plane
      runbook.openshift.boundary_info:
      failed_when: false
      when: __audit_cluster.hosted | default(true)

    - name: List the pools
      runbook.openshift.nodepool_info:
      failed_when: false

    - name: Trace each node to its pool and its VM
      runbook.openshift.node_trace_info:
      failed_when: false

    - name: Show the private path
      runbook.openshift.private_link_info:
      failed_when: false
      when: __audit_cluster.platform | default('') == 'Azure' and __audit_cluster.endpoint_access != 'Public'

- name: Audit the placement
  runbook.openshift.infra_placement_info:
    node_selector: "{{ infra_audit_node_selector | default(infra_nodes_node_selector | default(omit)) }}"
    taints: "{{ infra_audit_taints | default(omit) }}"
  failed_when: false
  when: >-
    infra_nodes_state is defined or __audit_cluster.provider | default('') == 'rosa'
    or not __audit_managed | bool and ('on_premises' in group_names or openshift_kubeconfig is defined)
