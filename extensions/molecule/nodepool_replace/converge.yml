---
- name: Move the workers to a larger size
  hosts: aro-lab
  gather_facts: false
  vars:
    openshift_nodepools: []
    nodepool_replace_pool: workers
    nodepool_replace_name: larger
    nodepool_replace_instance_type: Standard_D8s_v5
    nodepool_replace_soak_seconds: "0"
  roles:
    - runbook.openshift.nodepool_replace
  post_tasks:
    - name: List the pools
      runbook.openshift.nodepool_info:
        provider: aro_hcp
        cluster: aro-lab
        query: "[].[name, instance_type, ready_nodes]"
      register: found
      failed_when: found.query_result != [['larger', 'Standard_D8s_v5', 2]]
