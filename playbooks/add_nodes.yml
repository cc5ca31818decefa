---
- name: Add on-premises nodes from an ISO
  hosts: on_premises
  connection: local
  gather_facts: false
  tags: [add_nodes]
  tasks:
    - name: Run the runbook, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Add the hosts that are listed
          ansible.builtin.import_role:
            name: runbook.openshift.add_nodes
          when: query('runbook.openshift.declared', 'add_nodes') | length > 0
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
