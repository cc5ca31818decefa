---
# After the role nodepools, those of the list are marked already.
__kata_declared: "{{ [] if __nodepools_set.nodepools is defined else openshift_nodepools | default([], true) }}"
__kata_pools: "{{ __kata_declared | runbook.openshift.kata_pools(kata_pools) }}"
