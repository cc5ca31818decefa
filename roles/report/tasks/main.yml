---
- name: Write the report # noqa: run-once[task]
  runbook.openshift.report:
    dest: "{{ report_dir }}"
    title: "{{ report_title }}"
    customer: "{{ report_customer | default(omit) }}"
    logo: "{{ report_logo | default(omit, true) }}"
    baseline: "{{ report_baseline | default('', true) }}"
    junit_fail_on: "{{ report_junit_fail_on | default(report_junit_default | default(omit), true) }}"
    merge: "{{ report_merge }}"
    merge_if_present: "{{ report_merge_if_present }}"
    print: "{{ report_print }}"
    expect_clusters: "{{ report_expect_clusters }}"
    artifact: "{{ report_artifact | default(omit) }}"
    set_stats: true
  run_once: true
  register: __report

- name: Copy the report # noqa: run-once[task]
  ansible.builtin.copy:
    src: "{{ item }}"
    dest: "{{ report_copy_dir }}/{{ awx_job_id | default(__report.artifact | first) }}/"
    mode: "0644"
  loop: "{{ __report.files.values() | list if report_copy_host | default('') else [] }}"
  delegate_to: "{{ report_copy_host | default('localhost', true) }}"
  connection: ssh
  check_mode: false
  changed_when: false
  run_once: true
