---
- name: Get a credential if the host asks for one
  ansible.builtin.include_role:
    name: runbook.openshift.cluster_access
    tasks_from: credential
  when: cluster_access_request_admin | default(false) | bool or cluster_access_create_user | default(false) | bool

# It writes only a file of ours, so it needs no approved plan.
- name: Write the host's variables
  runbook.openshift.adopt:
    dest: "{{ adopt_dir }}"
    name: "{{ inventory_hostname }}"
    skip_checks: "{{ ['cluster_access'] if adopt_without_access | bool else [] }}"
    approved_changes: null
    require_plan: false
    deadline: ""
