---
# What is inside a cluster cannot be planned before the cluster exists.
__declared_state_exists: "{{ __private_cluster_made.exists | default(true) }}"
__declared_state_kata: "{{ openshift_nodepools | default([], true) | runbook.openshift.kata_pools(kata_pools | default([])) }}"
