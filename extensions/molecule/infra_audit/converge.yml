---
- name: Audit a cluster that has no infra nodes
  hosts: rosa-hcp
  gather_facts: false
  roles:
    - runbook.openshift.infra_audit
  post_tasks:
    - name: It says so
      ansible.builtin.assert:
        that: __infra_audit.flavor == 'hcp' and __infra_audit.infra_nodes == [] and __infra_audit.verdict == 'warn'
