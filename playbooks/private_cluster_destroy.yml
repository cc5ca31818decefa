---
- name: Destroy private HyperShift clusters
  hosts: private_clusters
  connection: local
  gather_facts: false
  tags: [private_cluster]
  tasks:
    - name: Run the runbook, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Destroy the clusters whose name is repeated
          ansible.builtin.import_role:
            name: runbook.openshift.private_cluster
            tasks_from: destroy
          when: private_cluster_confirm_destroy | default('', true) | trim | length > 0
        - name: Say why the others stay
          ansible.builtin.debug:
            msg: Nothing was destroyed. To destroy this cluster, set private_cluster_confirm_destroy to its name.
          when: private_cluster_confirm_destroy | default('', true) | trim | length == 0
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
