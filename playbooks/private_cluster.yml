---
- name: Private HyperShift clusters on Azure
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
        - name: Prepare the management cluster, create the cluster and get access, where a cluster is declared
          ansible.builtin.import_role:
            name: runbook.openshift.declared_state
          vars:
            declared_state_runbooks: [private_cluster]
        - name: Only look at the others
          ansible.builtin.import_role:
            name: runbook.openshift.private_cluster
            tasks_from: show
          when: query('runbook.openshift.declared', 'private_cluster') | length == 0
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
