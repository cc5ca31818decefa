---
- name: Decide whether this batch goes ahead
  runbook.openshift.rollout:
    step: admit
    max_failures: "{{ production_max_failures }}"
  register: __production_batch

- name: Change the cluster, and verify it
  when: __production_batch.admitted
  vars:
    declared_state_validate: false # noqa: var-naming[no-role-prefix]
  block:
    # A canary comes straight from the preflight. Any other cluster may have waited for hours.
    - name: Plan again
      ansible.builtin.import_role:
        name: runbook.openshift.declared_state
        tasks_from: plan
      when: not __production_batch.is_canary

    - name: Make it what is declared
      ansible.builtin.import_role:
        name: runbook.openshift.declared_state
        tasks_from: steps

    - name: Examine it
      ansible.builtin.import_role:
        name: runbook.openshift.audit
        tasks_from: examine

    - name: Judge the cluster
      runbook.openshift.rollout:
        step: verified
        fail_on: "{{ production_fail_on }}"
        accepted: "{{ audit_accepted }}"
        drift_fails: "{{ audit_drift_fails }}"
  rescue:
    - name: Record the failure, and count it
      runbook.openshift.rollout:
        step: failed
