---
- name: Write host variables that describe each cluster
  hosts: all
  connection: local
  gather_facts: false
  tasks:
    - name: Adopt, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Adopt the cluster
          ansible.builtin.import_role:
            name: runbook.openshift.adopt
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
