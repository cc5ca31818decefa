---
- name: Remove workers, or replace them under their old names
  hosts: all
  connection: local
  gather_facts: false
  tasks:
    - name: Work on the nodes, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Remove the nodes
          ansible.builtin.import_role:
            name: runbook.openshift.remove_nodes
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
