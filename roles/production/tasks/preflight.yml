---
- name: Check the cluster
  block:
    - name: Write an admin kubeconfig
      ansible.builtin.include_role:
        name: runbook.openshift.cluster_access
      when: cluster_access_request_admin | default(false) | bool

    - name: Plan what is declared
      ansible.builtin.import_role:
        name: runbook.openshift.declared_state
        tasks_from: plan

    - name: Count the planned changes
      runbook.openshift.verdict:
      register: __production_plan

    - name: Note that the cluster is to change
      ansible.builtin.group_by:
        key: runbook_changing
      changed_when: false
      when: __production_plan.planned > 0 and not ansible_check_mode
  rescue:
    - name: Record the failure
      ansible.builtin.import_role:
        name: runbook.openshift.report
        tasks_from: record

    - name: Count the failure
      ansible.builtin.group_by:
        key: runbook_failed
      changed_when: false

- name: Look at a cluster that will not be verified later
  ansible.builtin.import_role:
    name: runbook.openshift.audit
    tasks_from: look
  when: "'runbook_changing' not in group_names and not __private_cluster_made.exists | default(true) is false"

- name: Choose its turn
  ansible.builtin.group_by:
    key: "{{ 'runbook_canary' if production_stage != 'rollout' and inventory_hostname in __production_canaries else 'runbook_rest' }}"
  # A group's order is that in which the forks finish, and the batches are cut from it.
  throttle: 1
  changed_when: false
  when: "'runbook_changing' in group_names"
