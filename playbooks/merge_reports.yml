---
- name: Merge the reports of several jobs
  hosts: all
  connection: local
  gather_facts: false
  vars:
    __runbook_groups: [aro_hcp, rosa, hypershift, private_clusters, on_premises]
    __runbook_expected: "{{ __runbook_groups | select('in', groups) | map('extract', groups) | flatten | intersect(ansible_play_hosts_all) }}"
  tasks:
    - name: Write one report
      ansible.builtin.import_role:
        name: runbook.openshift.report
