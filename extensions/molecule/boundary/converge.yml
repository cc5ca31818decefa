---
- name: Prove the boundary of a hosted and of a standalone cluster
  hosts: aro-lab,onprem
  gather_facts: false
  roles:
    - role: runbook.openshift.boundary
      boundary_fail_on: "{{ 'never' if inventory_hostname == 'onprem' else 'warn' }}"
  post_tasks:
    - name: Only the ARO HCP cluster is hosted
      ansible.builtin.assert:
        that: __boundary_proof.hosted == (inventory_hostname == 'aro-lab')
