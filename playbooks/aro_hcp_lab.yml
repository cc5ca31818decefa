---
- name: ARO HCP node pools and the control-plane boundary
  hosts: aro_hcp
  connection: local
  gather_facts: false
  tasks:
    - name: Run the runbook, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
          tags: "{{ query('runbook.openshift.tags') }}"
        - name: Create the cluster if the host gives it a location
          ansible.builtin.include_role:
            name: runbook.openshift.aro_hcp_cluster
            apply:
              tags: [aro_hcp_cluster]
          tags: [aro_hcp_cluster]
          when: query('runbook.openshift.declared', 'aro_hcp_cluster') | length > 0

        - name: Find the cluster
          ansible.builtin.import_role:
            name: runbook.openshift.cluster_access
          tags: "{{ query('runbook.openshift.tags') }}"
        - name: Prove the boundary
          ansible.builtin.import_role:
            name: runbook.openshift.boundary
          tags: [nodepools]
        - name: Inspect, scale and create pools
          ansible.builtin.import_role:
            name: runbook.openshift.nodepools
          tags: [nodepools]
          vars:
            nodepools_lab: "{{ openshift_lab | default(false) }}"
        - name: Run Kata where the host asks for it
          ansible.builtin.import_role:
            name: runbook.openshift.kata
          tags: [kata]
          when: openshift_lab | default(false) | bool or query('runbook.openshift.declared', 'kata') | length > 0
        - name: Trace the nodes
          ansible.builtin.import_role:
            name: runbook.openshift.node_trace
          tags: [nodepools]
      rescue:
        - name: Record the failure
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: rescue
          tags: "{{ query('runbook.openshift.tags') }}"
      always:
        - name: Write the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            rolespec_validate: false
          tags: "{{ query('runbook.openshift.tags') }}"
