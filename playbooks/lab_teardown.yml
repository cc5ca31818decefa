---
- name: Remove what the lab created
  hosts: aro_hcp
  connection: local
  gather_facts: false
  vars:
    openshift_provider: aro_hcp
  tasks:
    - name: Tear down, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Tear down the hosts that are marked as labs
          when: openshift_lab | default(false) | bool
          block:
            - name: Find the cluster
              ansible.builtin.import_role:
                name: runbook.openshift.cluster_access
            - name: Delete the lab's pools
              ansible.builtin.import_role:
                name: runbook.openshift.nodepools
                tasks_from: lab_teardown
      rescue:
        - name: Record the failure
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: rescue
      always:
        - name: Write the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
