---
private_access_peer_vnets: []
private_access_create_peering: false
private_access_port_forward: true
private_access_skip_checks: []
private_access_wait_timeout: 4200
private_access_kubeconfig: "{{ openshift_cluster | default(inventory_hostname, true) }}-kubeconfig"
private_access_fail_on: "{{ openshift_fail_on | default('unknown') }}"
