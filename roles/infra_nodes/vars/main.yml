---
__infra_nodes_classic: "{{ __infra_nodes_cluster.clusters[0].hosted | default(true) is false }}"
__infra_nodes_manage_pools: "{{ infra_nodes_create_pools | bool and not __infra_nodes_classic | bool }}"
__infra_nodes_existing: "{{ __infra_nodes_found.nodepools | default([]) }}"
__infra_nodes_declared: "{{ openshift_nodepools | default([], true) }}"
__infra_nodes_pools: "{{ __infra_nodes_existing | runbook.openshift.infra_pools(infra_nodes_zones, infra_nodes_pool, __infra_nodes_declared) }}"
__infra_nodes_ours: "{{ __infra_nodes_existing | selectattr('owner', 'eq', 'infra_nodes') | list }}"
