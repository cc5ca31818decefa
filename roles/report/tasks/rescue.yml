---
- name: Record the failure
  ansible.builtin.import_tasks: record.yml

- name: Keep the host failed
  ansible.builtin.fail:
    msg: Stopped at '{{ ansible_failed_task.name | default('a shared task') }}'. The cause is above, and in the report.
