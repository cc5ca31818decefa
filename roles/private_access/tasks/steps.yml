---
- name: Link the peered VNets
  runbook.openshift.private_link_peer:
    vnets: "{{ private_access_peer_vnets }}"
    create_peering: "{{ private_access_create_peering }}"
    skip_checks: "{{ private_access_skip_checks }}"
    wait_timeout: "{{ private_access_wait_timeout }}"
  when: private_access_peer_vnets | length > 0

- name: Write the admin kubeconfig
  runbook.openshift.cluster_kubeconfig:
    provider: hypershift
    dest: "{{ private_access_kubeconfig }}"
    port_forward: "{{ private_access_port_forward }}"
    skip_checks: "{{ private_access_skip_checks }}"
    wait_timeout: "{{ private_access_wait_timeout }}"
  register: __private_access_file

- name: List the nodes through the private path
  runbook.openshift.node_trace_info:
    provider: hypershift
    kubeconfig: "{{ __private_access_file.dest }}"
    port_forward: "{{ private_access_port_forward }}"
    fail_on: "{{ private_access_fail_on }}"
