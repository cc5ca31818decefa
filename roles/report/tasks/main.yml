---
- name: Write the report # noqa: run-once[task]
  runbook.openshift.report:
    dest: "{{ report_dir }}"
    title: "{{ report_title }}"
  run_once: true
