---
__audit_groups: [aro_hcp, rosa, hypershift, private_clusters]
__audit_managed: "{{ openshift_provider is defined or group_names | intersect(__audit_groups) | length > 0 }}"
__audit_cluster: "{{ __audit_found.clusters[0] | default({}) }}"
