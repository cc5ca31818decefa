---
- name: Show the cluster
  runbook.openshift.cluster_info:

- name: Write an admin kubeconfig
  runbook.openshift.cluster_kubeconfig:
    dest: "{{ openshift_kubeconfig | mandatory('cluster_access_request_admin needs a path in openshift_kubeconfig.') }}"
  when: cluster_access_request_admin | bool
