---
# A plan or an audit cannot see into the cluster without it. So it is issued in check mode too, and needs no approval.
- name: Get access
  ansible.builtin.import_tasks: present.yml
  vars:
    __cluster_access_create: "{{ __cluster_access_may_create }}"
    __cluster_access_options: "{{ __cluster_access_unguarded }}"
  check_mode: false
