---
- name: Report on a task of our own
  hosts: aro-lab
  gather_facts: false
  vars:
    report_dir: "{{ lookup('env', 'SANDBOX_DIR') }}/molecule-report"
  pre_tasks:
    - name: List the clusters
      runbook.openshift.cluster_info:
        provider: aro_hcp
  roles:
    - runbook.openshift.report
  post_tasks:
    - name: The task is in the report
      ansible.builtin.assert:
        that: (lookup('file', report_dir ~ '/report.json') | from_json).clusters[0].steps[0].title == 'List the clusters'
