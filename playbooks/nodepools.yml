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
          tags: "{{ query('runbook.openshift.tags') }}"
        - name: Make the pools match the list
          ansible.builtin.import_role:
            name: runbook.openshift.nodepools
          tags: [nodepools]
          when: query('runbook.openshift.declared', 'nodepools') | length > 0
        - name: Replace a pool that is named outside it
          ansible.builtin.import_role:
            name: runbook.openshift.nodepool_replace
          tags: [nodepools]
          when: query('runbook.openshift.declared', 'nodepool_replace') | length > 0
        - name: Upgrade to a version that is named outside it
          ansible.builtin.import_role:
            name: runbook.openshift.nodepool_upgrade
          tags: [nodepools]
          when: query('runbook.openshift.declared', 'nodepool_upgrade') | length > 0
        - name: Run Kata where the host asks for it
          ansible.builtin.import_role:
            name: runbook.openshift.kata
          tags: [kata]
          when: query('runbook.openshift.declared', 'kata') | length > 0
      rescue:
        - name: Record the failure
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: rescue
          tags: "{{ query('runbook.openshift.tags') }}"
      always:
        - name: Write the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            rolespec_validate: false
          tags: "{{ query('runbook.openshift.tags') }}"
