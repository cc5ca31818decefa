---
__private_cluster_name: "{{ openshift_cluster | default(inventory_hostname, true) | trim | lower }}"
__private_cluster_location: "{{ private_cluster_location | default(__private_link_subnet.location | default(''), true) }}"
__private_cluster_prepared: "{{ __private_link_subnet.changes | default([]) + __private_link_operator.changes | default([]) }}"
