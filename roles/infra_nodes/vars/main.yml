---
# Not among the defaults, where it would make every host of a play declare infra nodes.
__infra_nodes_state: "{{ infra_nodes_state | default('present') }}"
__infra_nodes_classic: "{{ __infra_nodes_cluster.clusters[0].hosted | default(true) is false }}"
__infra_nodes_manage_pools: "{{ infra_nodes_create_pools | bool and not __infra_nodes_classic | bool }}"
__infra_nodes_declared: "{{ openshift_nodepools | default([], true) }}"
__infra_nodes_ours: "{{ __infra_nodes_found.nodepools | default([]) | selectattr('owner', 'eq', 'infra_nodes') | list }}"
