---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Read the survey
  hosts: all
  gather_facts: false
  tags:
    - always
  tasks:
    - name: Take the answers that are not blank
      ansible.builtin.set_fact:
        '{{ item.variable }}': '{{ item.answer }}'
      loop: '{{ query(''runbook.openshift.survey'') }}'
      run_once: true
- name: Make node pools match their list
  ansible.builtin.import_playbook: runbook.openshift.nodepools
