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
        - name: Find the cluster
          ansible.builtin.import_role:
            name: runbook.openshift.cluster_access
        - name: Prove the boundary
          ansible.builtin.import_role:
            name: runbook.openshift.boundary
        - name: Inspect, scale and create pools
          ansible.builtin.import_role:
            name: runbook.openshift.nodepools
          vars:
            nodepools_lab: "{{ openshift_lab | default(false) }}"
        - name: Run Kata where the host asks for it
          ansible.builtin.import_role:
            name: runbook.openshift.kata
          when: >-
            openshift_lab | default(false) | bool
            or openshift_nodepools | default([], true) | runbook.openshift.kata_pools(kata_pools) | length > 0 or kata_state == 'absent'
        - name: Trace the nodes
          ansible.builtin.import_role:
            name: runbook.openshift.node_trace
      rescue:
        - name: Record the failure
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: rescue
      always:
        - name: Write the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
