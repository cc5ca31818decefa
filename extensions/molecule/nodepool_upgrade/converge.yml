---
- name: Upgrade to the latest patch
  hosts: aro-lab
  gather_facts: false
  vars:
    nodepool_upgrade_version: latest_patch
    nodepool_upgrade_soak_seconds: "0"
  roles:
    - runbook.openshift.nodepool_upgrade
  post_tasks:
    - name: List the pools
      runbook.openshift.nodepool_info:
        provider: aro_hcp
        cluster: aro-lab
        query: "[].[active_versions, ready_nodes]"
      register: found
      failed_when: found.query_result != [[['4.21.5'], 2]]
