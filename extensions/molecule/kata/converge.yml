---
- name: Run Kata on a pool that exists
  hosts: aro-lab
  gather_facts: false
  vars:
    kata_pools: workers
  roles:
    - runbook.openshift.kata
  post_tasks:
    - name: Trace the nodes
      runbook.openshift.node_trace_info:
        provider: aro_hcp
        cluster: aro-lab
      register: found
      failed_when: found.nodes | selectattr('roles', 'contains', 'kata-oc') | list | length != 2
