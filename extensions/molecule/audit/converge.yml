---
- name: Audit a cluster that has drifted
  hosts: aro-lab
  gather_facts: false
  roles:
    - runbook.openshift.audit
  post_tasks:
    - name: Read the evidence
      runbook.openshift.verdict:
      register: found
      failed_when: (found.verdict, found.planned) != ('warn', 1)
