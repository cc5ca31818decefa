---
__aro_hcp_cluster_name: "{{ openshift_cluster | default(inventory_hostname, true) | trim | lower }}"
