---
# Not among the defaults, where it would make every host of a play declare Kata.
__kata_state: "{{ kata_state | default('present') }}"
__kata_pools: "{{ openshift_nodepools | default([], true) | runbook.openshift.kata_pools(kata_pools) }}"
