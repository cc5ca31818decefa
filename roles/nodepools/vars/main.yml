---
__nodepools_declared: "{{ openshift_nodepools | default([], true) }}"
__nodepools_lab_pools:
  - name: kata-nodepool
    instance_type: Standard_D4s_v5
    replicas: 2
    kata: true
    owner: lab
__nodepools_names: "{{ __nodepools_declared | map(attribute='name', default='') | list }}"
__nodepools_added: "{{ __nodepools_lab_pools | rejectattr('name', 'in', __nodepools_names) | list }}"
__nodepools_wanted: "{{ __nodepools_declared + (__nodepools_added if nodepools_lab | bool else []) }}"
__nodepools_other_owners:
  - "{{ 'infra_nodes' if infra_nodes_state | default('') else '' }}"
  - "{{ 'nodepool_replace' if nodepool_replace_pool | default('') else '' }}"
