---
# A plan or an audit cannot see into the cluster without it. So it is issued in check mode too, and needs no approval.
- name: Write an admin kubeconfig
  runbook.openshift.cluster_kubeconfig:
    dest: "{{ openshift_kubeconfig | mandatory('cluster_access_request_admin needs a path in openshift_kubeconfig.') }}"
    approved_changes: null
    require_plan: false
    deadline: ""
  check_mode: false
