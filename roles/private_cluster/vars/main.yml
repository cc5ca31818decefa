---
__private_cluster_name: "{{ openshift_cluster | default(inventory_hostname, true) | trim | lower }}"
__private_cluster_owns_issuer: "{{ private_cluster_oidc_issuer_url | default('', true) | trim | length == 0 }}"
__private_cluster_key: "{{ private_cluster_signing_key | default(__private_cluster_name ~ '-signing-key.pem', true) }}"
