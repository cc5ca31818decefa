---
- name: Scale one pool and create another
  hosts: aro-lab
  gather_facts: false
  vars:
    openshift_nodepools:
      - {name: workers, replicas: "1", labels: {tier: general}}
      - {name: batch, vm_size: standard_d8s_v5, autoscaling: {min: 1, max: 2}}
  roles:
    - runbook.openshift.nodepools
  post_tasks:
    - name: Each has one Ready node
      ansible.builtin.assert:
        that: __nodepools_set.nodepools | map(attribute='ready_nodes') | list == [1, 1]
