---
- name: Give the pools Kata's label and taint
  runbook.openshift.nodepool_set:
    pools: "{{ __kata_pools }}"
    stages: [create]
    kata_pull_secret: "{{ kata_pull_secret | default(omit, true) }}"
    report_unlisted: false
    owner: "{{ nodepools_owner | default(omit) }}"
    skip_checks: "{{ kata_skip_checks }}"
    wait_timeout: "{{ kata_wait_timeout }}"
  when: __kata_state == 'present' and __kata_pools | length > 0

- name: Make Kata match kata_state
  runbook.openshift.sandboxed_containers:
    state: "{{ __kata_state }}"
    isolate: "{{ kata_isolate }}"
    channel: "{{ kata_channel }}"
    catalog_source: "{{ kata_catalog_source }}"
    pull_secret: "{{ kata_pull_secret | default(omit, true) }}"
    probe_image: "{{ kata_probe_image | default(omit) }}"
    skip_checks: "{{ kata_skip_checks }}"
    wait_timeout: "{{ kata_wait_timeout }}"

- name: Remove Kata's label and taint from the pools
  runbook.openshift.nodepool_set:
    pools: "{{ [] | runbook.openshift.kata_pools(kata_pools, false) }}"
    report_unlisted: false
    skip_checks: "{{ kata_skip_checks }}"
    wait_timeout: "{{ kata_wait_timeout }}"
  when: __kata_state == 'absent' and kata_pools | length > 0
