---
- name: Create a service account through the hub
  runbook.openshift.hub_access:
    cluster_roles: "{{ __cluster_access_roles }}"
    options: "{{ __cluster_access_options }}"
  when: __cluster_access_on_hub | bool and __cluster_access_create | bool and not __cluster_access_file

- name: Write an admin kubeconfig
  runbook.openshift.cluster_kubeconfig:
    dest: "{{ openshift_kubeconfig }}"
    missing_cluster_ok: "{{ __cluster_access_is_to_come }}"
    create_user: "{{ __cluster_access_create }}"
    user_group: "{{ cluster_access_user_group }}"
    username: "{{ cluster_access_username | default(omit) }}"
    password: "{{ cluster_access_password | default(omit) }}"
    options: "{{ __cluster_access_options }}"
  when: __cluster_access_file | length > 0

- name: Get an admin kubeconfig for this run only
  runbook.openshift.cluster_kubeconfig:
    missing_cluster_ok: "{{ __cluster_access_is_to_come }}"
    create_user: "{{ __cluster_access_create }}"
    user_group: "{{ cluster_access_user_group }}"
    username: "{{ cluster_access_username | default(omit) }}"
    password: "{{ cluster_access_password | default(omit) }}"
    options: "{{ __cluster_access_options }}"
  when: not __cluster_access_file and not __cluster_access_other_way | bool
  no_log: true
  register: __cluster_access_issued

- name: Keep it in memory
  ansible.builtin.set_fact:
    openshift_kubeconfig_content: "{{ __cluster_access_issued.kubeconfig }}" # noqa: var-naming[no-role-prefix]
  when: __cluster_access_issued.kubeconfig is defined
  no_log: true
