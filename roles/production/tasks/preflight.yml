---
- name: Check the cluster
  block:
    - name: Get a credential if the host asks for one
      ansible.builtin.include_role:
        name: runbook.openshift.cluster_access
        tasks_from: credential
      when: cluster_access_request_admin | default(false) | bool or cluster_access_create_user | default(false) | bool

    - name: Plan what is declared
      ansible.builtin.import_role:
        name: runbook.openshift.declared_state
        tasks_from: plan

    - name: Run your own checks
      ansible.builtin.import_role:
        name: runbook.openshift.audit
        tasks_from: extra_checks

    - name: Wait for a turn if there are changes
      runbook.openshift.rollout:
        step: planned
        canary: "{{ production_canary | default('', true) }}"
        stage: "{{ production_stage }}"
        fail_on: "{{ production_fail_on }}"
        accepted: "{{ audit_accepted | default([]) }}"
      register: __production_host
  rescue:
    - name: Record the failure, and count it
      runbook.openshift.rollout:
        step: refused
        canary: "{{ production_canary | default('', true) }}"
        stage: "{{ production_stage }}"

- name: Look at a cluster that will not be verified later
  ansible.builtin.import_role:
    name: runbook.openshift.audit
    tasks_from: look
  when:
    - production_audit_unchanged | bool
    - not __production_host.changing | default(false)

- name: Choose the canary, and the order of the others # noqa: run-once[task]
  runbook.openshift.rollout:
    step: order
  run_once: true
  register: __production_order

- name: Hand that order to the next plays
  ansible.builtin.add_host:
    name: "{{ item.0 }}"
    groups: "{{ item.1 }}"
  loop: "{{ __production_turns }}"
  changed_when: false
