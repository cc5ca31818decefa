---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: Check the limit
  hosts: all
  gather_facts: false
  tags:
    - always
  tasks:
    - name: Require a limit to match a host
      ansible.builtin.fail:
        msg: The limit matches no host of the inventory. Correct it, and launch again.
      when: query('inventory_hostnames', openshift_limit | default('', true) | trim or 'all') == []
      run_once: true
- name: Merge the reports of several jobs
  ansible.builtin.import_playbook: runbook.openshift.merge_reports
- name: Keep a failed workflow failed
  hosts: all
  gather_facts: false
  tags:
    - always
  tasks:
    - name: Fail the workflow
      ansible.builtin.fail:
        msg: An earlier job has failed. The report above says how far the rollout came.
      when: runbook_after_failure | default(false) | bool
      run_once: true
