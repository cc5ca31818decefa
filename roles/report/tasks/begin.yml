---
- name: Begin the report # noqa: run-once[task]
  runbook.openshift.report:
    dest: "{{ report_dir }}"
    title: "{{ report_title }}"
    finished: false
  run_once: true
