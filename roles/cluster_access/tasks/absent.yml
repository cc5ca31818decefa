---
- name: Remove the service account from the hub
  runbook.openshift.hub_access:
    state: absent
  when: __cluster_access_on_hub | bool

- name: Remove our user and our kubeconfig
  runbook.openshift.cluster_kubeconfig:
    state: absent
    dest: "{{ openshift_kubeconfig | default(omit, true) }}"
