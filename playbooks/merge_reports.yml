---
- name: Merge the reports of several jobs
  hosts: "{{ openshift_limit | default('', true) | trim or 'all' }}"
  connection: local
  gather_facts: false
  vars:
    report_expect_clusters: true
  tasks:
    - name: Write one report
      ansible.builtin.import_role:
        name: runbook.openshift.report
        rolespec_validate: false
