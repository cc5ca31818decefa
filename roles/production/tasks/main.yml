---
- name: Decide whether this batch goes ahead
  runbook.openshift.rollout:
    step: admit
    max_failures: "{{ production_max_failures }}"
  register: __production_batch

- name: Change the cluster, and verify it
  when: __production_batch.admitted
  block:
    - name: Make it what is declared
      ansible.builtin.include_role:
        name: runbook.openshift.declared_state

    - name: Verify it
      ansible.builtin.include_role:
        name: runbook.openshift.audit
      vars:
        audit_fail_on: "{{ production_fail_on }}"

    - name: Count it as passed
      runbook.openshift.rollout:
        step: passed
  rescue:
    - name: Record the failure, and count it
      runbook.openshift.rollout:
        step: failed
