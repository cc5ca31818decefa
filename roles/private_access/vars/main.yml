---
__private_access_planned: "{{ __private_cluster_infra.changes | default([]) + __private_cluster_made.changes | default([]) }}"
