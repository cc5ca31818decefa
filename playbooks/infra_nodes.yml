---
- name: Infra nodes on ROSA
  hosts: rosa
  connection: local
  gather_facts: false
  tags: [infra_nodes]
  tasks:
    - name: Run the runbook, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Add or remove infra nodes where the host asks for it
          ansible.builtin.import_role:
            name: runbook.openshift.infra_nodes
          when: openshift_lab | default(false) | bool or query('runbook.openshift.declared', 'infra_nodes') | length > 0
        - name: Audit the placement
          ansible.builtin.import_role:
            name: runbook.openshift.infra_audit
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
