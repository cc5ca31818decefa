---
- name: Decide whether this batch goes ahead
  ansible.builtin.set_fact:
    __production_go: "{{ not __production_stopped | bool }}"

- name: Say why it does not
  ansible.builtin.debug:
    msg: Not changed, since the rollout has stopped at {{ __production_failed | join(', ') }}.
  when: not __production_go | bool

- name: Change the cluster, and verify it
  when: __production_go | bool
  block:
    - name: Make it what is declared
      ansible.builtin.include_role:
        name: runbook.openshift.declared_state

    - name: Verify it
      ansible.builtin.include_role:
        name: runbook.openshift.audit
      vars:
        audit_fail_on: "{{ production_fail_on }}"
  rescue:
    - name: Record the failure
      ansible.builtin.import_role:
        name: runbook.openshift.report
        tasks_from: record

    - name: Count the failure
      ansible.builtin.group_by:
        key: runbook_failed
      changed_when: false
