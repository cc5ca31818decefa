---
- name: Remove what the lab created
  hosts: aro_hcp:rosa:private_clusters:on_premises
  connection: local
  gather_facts: false
  tasks:
    - name: Tear down, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
          tags: "{{ query('runbook.openshift.tags') }}"
        - name: Destroy the ARO HCP labs whose name is repeated
          ansible.builtin.import_role:
            name: runbook.openshift.aro_hcp_cluster
            tasks_from: destroy
          tags: [aro_hcp_cluster]
          when:
            - openshift_lab | default(false) | bool and 'aro_hcp' in group_names
            - aro_hcp_cluster_confirm_destroy | default('', true) | trim | length > 0

        - name: Tear down the other ARO HCP labs
          when:
            - openshift_lab | default(false) | bool and 'aro_hcp' in group_names
            - aro_hcp_cluster_confirm_destroy | default('', true) | trim | length == 0
          block:
            - name: Find the cluster
              ansible.builtin.import_role:
                name: runbook.openshift.cluster_access
              tags: "{{ query('runbook.openshift.tags') }}"
            - name: Remove Kata, unless a declared pool has it
              ansible.builtin.import_role:
                name: runbook.openshift.kata
              tags: [kata]
              vars:
                kata_state: absent
              when: openshift_nodepools | default([], true) | runbook.openshift.kata_pools(kata_pools) | length == 0
            - name: Delete the lab's pools
              ansible.builtin.import_role:
                name: runbook.openshift.nodepools
                tasks_from: lab_teardown
              tags: [nodepools]
        - name: Tear down the ROSA labs
          ansible.builtin.import_role:
            name: runbook.openshift.infra_nodes
          tags: [infra_nodes]
          vars:
            infra_nodes_state: absent
          when: openshift_lab | default(false) | bool and 'rosa' in group_names
        - name: Destroy the private labs whose name is repeated
          ansible.builtin.import_role:
            name: runbook.openshift.private_cluster
            tasks_from: destroy
          tags: [private_cluster]
          when:
            - openshift_lab | default(false) | bool and 'private_clusters' in group_names
            - private_cluster_confirm_destroy | default('', true) | trim | length > 0
        - name: Remove the nodes that the on-premises labs installed
          ansible.builtin.import_role:
            name: runbook.openshift.remove_nodes
            tasks_from: lab_teardown
          tags: [add_nodes]
          when:
            - openshift_lab | default(false) | bool and 'on_premises' in group_names
            - query('runbook.openshift.declared', 'add_nodes') | length > 0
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
