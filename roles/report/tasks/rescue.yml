---
- name: Record the failure
  runbook.openshift.report:
    stopped_at: "{{ ansible_failed_task.name }}"
    error: "{{ ansible_failed_result.msg | default('') }}"

- name: Keep the host failed
  ansible.builtin.fail:
    msg: Stopped at '{{ ansible_failed_task.name }}'. The cause is above, and in the report.
