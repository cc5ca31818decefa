---
- name: Record the failure
  runbook.openshift.report:
    stopped_at: "{{ ansible_failed_task.name }}"
    error: "{{ ansible_failed_result.msg | default('') }}"
