---
# The tags are on the tasks, since ansible-core 2.16 does not evaluate a template in a play's tags.
- name: Check every cluster, then change a canary and batches
  hosts: "{{ openshift_limit | default('', true) | trim or 'all' }}"
  connection: local
  gather_facts: false
  strategy: linear
  tasks:
    - name: Begin the report
      ansible.builtin.import_role:
        name: runbook.openshift.report
        tasks_from: begin
      tags: "{{ query('runbook.openshift.tags') }}"
    - name: Check before any change
      ansible.builtin.import_role:
        name: runbook.openshift.production
        tasks_from: preflight
      tags: "{{ query('runbook.openshift.tags') }}"

- name: Change the canary
  hosts: "{{ 'runbook_canary' if 'runbook_canary' in groups | default({}) else '!all' }}"
  connection: local
  gather_facts: false
  strategy: linear
  tasks:
    - name: Change and verify
      ansible.builtin.import_role:
        name: runbook.openshift.production
        rolespec_validate: false
      tags: "{{ query('runbook.openshift.tags') }}"

- name: Change the other clusters in batches
  hosts: "{{ 'runbook_rest' if 'runbook_rest' in groups | default({}) else '!all' }}"
  connection: local
  gather_facts: false
  strategy: linear
  serial: "{{ hostvars[(groups | default({})).runbook_rest | default([]) | first | default('')].production_batch_size | default('25%') }}"
  tasks:
    - name: Change and verify
      ansible.builtin.import_role:
        name: runbook.openshift.production
        rolespec_validate: false
      tags: "{{ query('runbook.openshift.tags') }}"

- name: Report on the fleet
  hosts: "{{ openshift_limit | default('', true) | trim or 'all' }}"
  connection: local
  gather_facts: false
  strategy: linear
  tasks:
    - name: Report, and fail where a cluster has
      ansible.builtin.import_role:
        name: runbook.openshift.production
        tasks_from: finish
      tags: "{{ query('runbook.openshift.tags') }}"
