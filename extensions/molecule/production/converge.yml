---
- name: Change and verify one cluster
  hosts: aro-lab
  gather_facts: false
  roles:
    - runbook.openshift.production
  post_tasks:
    - name: Read the evidence
      runbook.openshift.verdict:
      register: found
      failed_when: (found.verdict, found.planned) != ('pass', 0)
