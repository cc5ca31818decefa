---
- name: Get access
  ansible.builtin.include_tasks: present.yml
  vars:
    __cluster_access_create: "{{ cluster_access_create_user }}"
    __cluster_access_options: {}
  when:
    - cluster_access_state == 'present'
    - cluster_access_request_admin | bool or cluster_access_create_user | bool

- name: Remove the access that this role made
  ansible.builtin.include_tasks: absent.yml
  when: cluster_access_state == 'absent'
