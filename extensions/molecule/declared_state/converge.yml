---
- name: Apply what a lab host declares, and none of the lab's own
  hosts: aro-lab
  gather_facts: false
  roles:
    - runbook.openshift.declared_state
  post_tasks:
    - name: Only the declared pool was touched
      ansible.builtin.assert:
        that: __nodepools_set.nodepools | map(attribute='name') | list == ['workers']
