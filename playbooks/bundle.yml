---
- name: Pack one archive for a customer
  hosts: all
  connection: local
  gather_facts: false
  tasks:
    - name: Pack, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Pack the archive
          ansible.builtin.import_role:
            name: runbook.openshift.bundle
      rescue:
        - name: Record the failure
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: rescue
      always:
        - name: Write the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            rolespec_validate: false
