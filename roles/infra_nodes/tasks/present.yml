---
- name: Plan the infra pools
  runbook.openshift.nodepool_set:
    pools: "{{ __infra_nodes_pools }}"
    stages: [create]
    report_unlisted: false
    skip_checks: "{{ infra_nodes_skip_checks }}"
  check_mode: true
  changed_when: ansible_check_mode and __infra_nodes_plan.changes | default([]) | length > 0
  register: __infra_nodes_plan
  when: __infra_nodes_manage_pools | bool

- name: Check the move before a pool is paid for
  runbook.openshift.infra_placement:
    components: "{{ infra_nodes_components }}"
    ingress_controllers: "{{ infra_nodes_ingress_controllers | default(omit) }}"
    node_selector: "{{ infra_nodes_node_selector | default(omit) }}"
    tolerations: "{{ infra_nodes_tolerations | default(omit) }}"
    skip_checks: "{{ infra_nodes_skip_checks }}"
    planned_nodepools: "{{ __infra_nodes_plan.nodepools }}"
  check_mode: true
  changed_when: false
  when: not __runbook_planning | default(ansible_check_mode) and __infra_nodes_plan.changes | default([]) | length > 0

- name: Create the infra pools
  runbook.openshift.nodepool_set:
    pools: "{{ __infra_nodes_pools }}"
    stages: [create]
    report_unlisted: false
    skip_checks: "{{ infra_nodes_skip_checks }}"
    wait_timeout: "{{ infra_nodes_wait_timeout }}"
  when: not __runbook_planning | default(ansible_check_mode) and __infra_nodes_manage_pools | bool

- name: Move the platform's workloads
  runbook.openshift.infra_placement:
    components: "{{ infra_nodes_components }}"
    ingress_controllers: "{{ infra_nodes_ingress_controllers | default(omit) }}"
    node_selector: "{{ infra_nodes_node_selector | default(omit) }}"
    tolerations: "{{ infra_nodes_tolerations | default(omit) }}"
    skip_checks: "{{ infra_nodes_skip_checks }}"
    planned_nodepools: "{{ __infra_nodes_plan.nodepools | default([]) }}"
    rollback_on_timeout: "{{ infra_nodes_rollback_on_timeout }}"
    wait_timeout: "{{ infra_nodes_wait_timeout }}"
