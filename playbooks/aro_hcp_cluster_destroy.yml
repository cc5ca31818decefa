---
- name: Destroy ARO HCP clusters
  hosts: aro_hcp
  connection: local
  gather_facts: false
  tags: [aro_hcp_cluster]
  tasks:
    - name: Run the runbook, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Destroy the clusters whose name is repeated
          ansible.builtin.import_role:
            name: runbook.openshift.aro_hcp_cluster
            tasks_from: destroy
          when: aro_hcp_cluster_confirm_destroy | default('', true) | trim | length > 0
        - name: Say why the others stay
          ansible.builtin.debug:
            msg: Nothing was destroyed. To destroy this cluster, set aro_hcp_cluster_confirm_destroy to its name.
          when: aro_hcp_cluster_confirm_destroy | default('', true) | trim | length == 0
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
