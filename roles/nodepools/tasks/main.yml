---
- name: List the pools
  runbook.openshift.nodepool_info:
  register: __nodepools_before
  when: __runbook_planning is not defined

- name: Make the pools match the list
  runbook.openshift.nodepool_set:
    pools: "{{ __nodepools_wanted }}"
    prune: "{{ nodepools_prune }}"
    owner: "{{ nodepools_owner }}"
    report_unlisted: "{{ __nodepools_declared | length > 0 }}"
    undo: "{{ nodepool_replace_undo | default(omit) }}"
    allow_unmanaged_pods: "{{ nodepool_replace_allow_unmanaged_pods | default(omit) }}"
    allow_unmanaged_pods_namespaces: "{{ nodepool_replace_allow_unmanaged_pods_namespaces | default(omit) }}"
    allow_local_data: "{{ nodepool_replace_allow_local_data | default(omit) }}"
    allow_local_data_namespaces: "{{ nodepool_replace_allow_local_data_namespaces | default(omit) }}"
    upgrade_pools: "{{ nodepool_upgrade_pools | default(omit) }}"
    agree_to_version_gates: "{{ nodepool_upgrade_agree_to_version_gates | default(omit) }}"
    kata_pull_secret: "{{ kata_pull_secret | default(omit, true) }}"
    soak_seconds: "{{ nodepools_soak_seconds }}"
    settle_timeout: "{{ nodepools_settle_timeout }}"
    skip_checks: "{{ nodepools_skip_checks }}"
    wait_timeout: "{{ nodepools_wait_timeout }}"
  register: __nodepools_set
  when: __nodepools_wanted | length > 0

- name: Verify the pools
  when: not __runbook_planning | default(ansible_check_mode)
  block:
    - name: Check the pools' health
      runbook.openshift.nodepool_info:
      register: __nodepools_after
      when: __nodepools_set.progress is defined

    - name: Require healthy pools
      ansible.builtin.assert:
        that: __nodepools_problems | length == 0
        fail_msg: "{{ __nodepools_problems | join(' ') }}"
        quiet: true
      vars:
        __nodepools_checks: "{{ __nodepools_after.checks | default(__nodepools_before.checks) }}"
        __nodepools_problems: "{{ __nodepools_checks | runbook.openshift.problems(nodepools_fail_on) }}"
