---
- name: Infra nodes on ROSA
  hosts: rosa
  connection: local
  gather_facts: false
  tasks:
    - name: Run the runbook, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        # hostvars leaves out the role's own default.
        - name: Add or remove infra nodes where the host asks for it
          ansible.builtin.import_role:
            name: runbook.openshift.infra_nodes
          when: hostvars[inventory_hostname].infra_nodes_state is defined or openshift_lab | default(false) | bool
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
