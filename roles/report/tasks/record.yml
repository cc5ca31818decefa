---
- name: Record the failure
  runbook.openshift.report:
    stopped_at: "{{ ansible_failed_task.name | default('a task that ran once for all hosts') }}"
    error: "{{ ansible_failed_result.msg | default('') }}"
