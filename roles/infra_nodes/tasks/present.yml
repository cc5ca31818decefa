---
- name: Create or upgrade the infra pools
  runbook.openshift.infra_nodepools:
    zones: "{{ infra_nodes_zones }}"
    settings: "{{ infra_nodes_pool }}"
    declared_pools: "{{ __infra_nodes_declared }}"
    soak_seconds: "{{ nodepools_soak_seconds | default(omit) }}"
    agree_to_version_gates: "{{ nodepool_upgrade_agree_to_version_gates | default(omit) }}"
    skip_checks: "{{ infra_nodes_skip_checks }}"
    wait_timeout: "{{ infra_nodes_wait_timeout }}"
  when: infra_nodes_create_pools | bool
  register: __infra_nodes_pools

- name: Move the platform's workloads
  runbook.openshift.infra_placement:
    components: "{{ infra_nodes_components }}"
    ingress_controllers: "{{ infra_nodes_ingress_controllers | default(omit) }}"
    node_selector: "{{ infra_nodes_node_selector | default(omit) }}"
    tolerations: "{{ infra_nodes_tolerations | default(omit) }}"
    skip_checks: "{{ infra_nodes_skip_checks }}"
    rollback_on_timeout: "{{ infra_nodes_rollback_on_timeout }}"
    wait_timeout: "{{ infra_nodes_wait_timeout }}"
  when: not __infra_nodes_pools.rosa_classic | default(false)
