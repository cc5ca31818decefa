---
- name: Trace the nodes
  hosts: aro-lab
  gather_facts: false
  roles:
    - runbook.openshift.node_trace
  post_tasks:
    - name: Both are workers with a VM
      ansible.builtin.assert:
        that:
          - __node_trace_result.nodes | map(attribute='pool') | list == ['workers', 'workers']
          - __node_trace_result.nodes | map(attribute='vm.state') | unique | list == ['Succeeded']
