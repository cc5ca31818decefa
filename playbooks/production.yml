---
- name: Check every cluster, then change a canary and batches
  hosts: all
  connection: local
  gather_facts: false
  tags: "{{ query('runbook.openshift.tags') }}"
  tasks:
    - name: Begin the report
      ansible.builtin.import_role:
        name: runbook.openshift.report
        tasks_from: begin
    - name: Check before any change
      ansible.builtin.import_role:
        name: runbook.openshift.production
        tasks_from: preflight

- name: Change the canary
  hosts: "{{ 'runbook_canary' if 'runbook_canary' in groups | default({}) else '!all' }}"
  connection: local
  gather_facts: false
  tags: "{{ query('runbook.openshift.tags') }}"
  tasks:
    - name: Change and verify
      ansible.builtin.import_role:
        name: runbook.openshift.production

- name: Change the other clusters in batches
  hosts: "{{ 'runbook_rest' if 'runbook_rest' in groups | default({}) else '!all' }}"
  connection: local
  gather_facts: false
  tags: "{{ query('runbook.openshift.tags') }}"
  serial: "{{ (hostvars.values() | first | default({})).production_batch_size | default('25%') }}"
  tasks:
    - name: Change and verify
      ansible.builtin.import_role:
        name: runbook.openshift.production

- name: Report on the fleet
  hosts: all
  connection: local
  gather_facts: false
  tags: "{{ query('runbook.openshift.tags') }}"
  tasks:
    - name: Report, and fail where a cluster has
      ansible.builtin.import_role:
        name: runbook.openshift.production
        tasks_from: finish
