---
- name: Begin the report # noqa: run-once[task]
  runbook.openshift.report:
    dest: "{{ report_dir }}"
    title: "{{ report_title }}"
    customer: "{{ report_customer | default(omit) }}"
    logo: "{{ report_logo | default(omit, true) }}"
    baseline: "{{ report_baseline | default('', true) }}"
    junit_fail_on: "{{ report_junit_fail_on | default(report_junit_default | default(omit), true) }}"
    finished: false
  run_once: true
