---
- name: Drain nodes a few at a time, and run your tasks on them
  hosts: all
  connection: local
  gather_facts: false
  tasks:
    - name: Work on the nodes, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Require one cluster, since the nodes of others may have the same names
          ansible.builtin.fail:
            msg: No node was drained. This playbook works on one cluster at a time. Name it with --limit.
          when: ansible_play_hosts_all | length > 1
        - name: Maintain the nodes
          ansible.builtin.import_role:
            name: runbook.openshift.maintain_nodes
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
