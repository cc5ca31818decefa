---
- name: Audit a real cluster, and take a scratch pool through its life
  hosts: all
  connection: local
  gather_facts: false
  vars:
    size: "{{ lookup('ansible.builtin.env', 'RUNBOOK_LIVE_VM_SIZE') }}"
    scratch:
      name: runbook-live
      owner: live
      instance_type: "{{ size }}"
      zone: "{{ lookup('ansible.builtin.env', 'RUNBOOK_LIVE_ZONE') }}"
      replicas: 1
      taints: [{key: runbook-live, effect: NoSchedule}]
    audit_fail_on: never
    audit_drift: false
    nodepools_fail_on: never
    report_dir: "{{ lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}/reports/live"
  tasks:
    - name: Stay off unless asked for
      ansible.builtin.meta: end_play
      when: size | length == 0
    - name: Require a single cluster
      ansible.builtin.assert:
        that: ansible_play_hosts_all | length == 1
        fail_msg: This makes a pool on each host. Choose one with -- --limit NAME.
        quiet: true
    - name: Test, and report however it ends
      block:
        - name: Begin the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: begin
        - name: Run the read-only checks
          ansible.builtin.import_role:
            name: runbook.openshift.audit
        - name: Create the pool, and then relabel it
          ansible.builtin.include_role:
            name: runbook.openshift.nodepools
          vars:
            openshift_nodepools: ["{{ scratch | combine({'labels': {'runbook-live': item}}) }}"]
          loop: [first, second]
        - name: Trace its node
          ansible.builtin.import_role:
            name: runbook.openshift.node_trace
      rescue:
        - name: Record the failure
          ansible.builtin.import_role:
            name: runbook.openshift.report
            tasks_from: rescue
      always:
        - name: Delete the pool
          ansible.builtin.include_role:
            name: runbook.openshift.nodepools
          vars:
            openshift_nodepools: [{name: runbook-live, owner: live, state: absent}]
        - name: Write the report
          ansible.builtin.import_role:
            name: runbook.openshift.report
