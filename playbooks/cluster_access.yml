---
- name: Set up the access to each cluster, or remove it
  hosts: all
  connection: local
  gather_facts: false
  tasks:
    - name: Get or remove the access, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Get or remove the access
          ansible.builtin.import_role:
            name: runbook.openshift.cluster_access
            tasks_from: access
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
