---
- name: Create ARO HCP clusters, with their pools and Kata
  hosts: aro_hcp
  connection: local
  gather_facts: false
  tasks:
    - name: Run the runbook, and report however it ends
      tags: "{{ query('runbook.openshift.tags') }}"
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Create the clusters that have a location
          when: query('runbook.openshift.declared', 'aro_hcp_cluster') | length > 0
          block:
            - name: Get a credential if the host asks for one
              ansible.builtin.include_role:
                name: runbook.openshift.cluster_access
                tasks_from: credential
              when: cluster_access_request_admin | default(false) | bool

            - name: Plan the cluster, its pools and Kata, then create them
              ansible.builtin.import_role:
                name: runbook.openshift.declared_state
              vars:
                declared_state_runbooks: [aro_hcp_cluster, nodepools, kata]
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
