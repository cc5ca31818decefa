---
- name: Private HyperShift clusters on Azure
  hosts: private_clusters
  connection: local
  gather_facts: false
  tasks:
    - name: Run the runbook, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Check every step before the first write
          when: private_cluster_base_domain is defined and not ansible_check_mode
          block:
            - name: Check the management cluster
              ansible.builtin.import_role:
                name: runbook.openshift.private_link
                tasks_from: rehearse
            - name: Check the cluster
              ansible.builtin.import_role:
                name: runbook.openshift.private_cluster
                tasks_from: rehearse
            - name: Check the access
              ansible.builtin.import_role:
                name: runbook.openshift.private_access
                tasks_from: rehearse
        - name: Build the clusters that are declared
          when: private_cluster_base_domain is defined
          block:
            - name: Prepare the management cluster
              ansible.builtin.import_role:
                name: runbook.openshift.private_link
            - name: Create the cluster
              ansible.builtin.import_role:
                name: runbook.openshift.private_cluster
            - name: Get access
              ansible.builtin.import_role:
                name: runbook.openshift.private_access
        - name: Only look at the others
          ansible.builtin.import_role:
            name: runbook.openshift.private_cluster
            tasks_from: show
          when: private_cluster_base_domain is not defined
      rescue:
        - name: Record the failure
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: rescue
      always:
        - name: Write the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
