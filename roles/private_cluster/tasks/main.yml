---
- name: Check every step, unless the playbook has
  ansible.builtin.include_tasks: rehearse.yml
  when: not __runbook_planning | default(ansible_check_mode) and __private_cluster_made is not defined

- name: Take the steps, and show the private path however far they came
  block:
    - name: Take the steps
      ansible.builtin.import_tasks: steps.yml
  always:
    - name: Show the private path
      runbook.openshift.private_link_info:
      when:
        - __private_cluster_made.endpoint_access | default('') != 'Public'
        - __private_cluster_made.exists | default(__private_cluster_made.failure.code | default('') == 'timeout')
