---
- name: Make node pools match their list
  hosts: all
  connection: local
  gather_facts: false
  tasks:
    - name: Run the runbook, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Make the pools match the list
          ansible.builtin.import_role:
            name: runbook.openshift.nodepools
          when: openshift_nodepools | default([], true) | length > 0
        - name: Replace a pool that is named outside it
          ansible.builtin.import_role:
            name: runbook.openshift.nodepool_replace
          when: nodepool_replace_pool | default('') | trim | length > 0
        - name: Upgrade to a version that is named outside it
          ansible.builtin.import_role:
            name: runbook.openshift.nodepool_upgrade
          when: nodepool_upgrade_version | default('') | trim | length > 0
        - name: Run Kata where the host asks for it
          ansible.builtin.import_role:
            name: runbook.openshift.kata
          when: openshift_nodepools | default([], true) | runbook.openshift.kata_pools(kata_pools) | length > 0 or kata_state == 'absent'
      rescue:
        - name: Record the failure
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: rescue
      always:
        - name: Write the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
