---
- name: Plan the image
  runbook.openshift.node_image:
    dest: "{{ add_nodes_dest }}"
    boot_again: "{{ add_nodes_boot_again }}"
  vars:
    __runbook_options: "{{ __add_nodes_common | combine(add_nodes_image) }}" # noqa: var-naming[no-role-prefix]
  check_mode: true
  register: __add_nodes_built

- name: Build the image
  when: not __runbook_planning | default(ansible_check_mode) and __add_nodes_built.changes | length > 0
  block:
    - name: Check the machines before the build
      runbook.openshift.node_boot:
        boot_again: "{{ add_nodes_boot_again }}"
        planned_changes: "{{ __add_nodes_built.changes }}"
      vars:
        __runbook_options: "{{ __add_nodes_common | combine(add_nodes_boot) }}" # noqa: var-naming[no-role-prefix]
      check_mode: true

    - name: Build the image
      runbook.openshift.node_image:
        dest: "{{ add_nodes_dest }}"
        boot_again: "{{ add_nodes_boot_again }}"
      vars:
        __runbook_options: "{{ __add_nodes_common | combine(add_nodes_image) }}" # noqa: var-naming[no-role-prefix]

- name: Make a folder on the web server that cannot be listed
  ansible.builtin.file:
    path: "{{ __add_nodes_copy }}"
    state: directory
    mode: "0711"
  delegate_to: "{{ add_nodes_web_server.host | default('localhost') }}"
  connection: ssh
  when: __add_nodes_copying | bool and __add_nodes_built.needed

- name: Copy the image there
  ansible.builtin.copy:
    src: "{{ __add_nodes_built.dest }}"
    dest: "{{ __add_nodes_copy }}/{{ __add_nodes_token }}.iso"
    mode: "0644"
  no_log: true
  delegate_to: "{{ add_nodes_web_server.host | default('localhost') }}"
  connection: ssh
  when: __add_nodes_copying | bool and __add_nodes_built.needed

- name: Boot the hosts
  runbook.openshift.node_boot:
    image: "{{ __add_nodes_built.dest }}"
    image_url: "{{ __add_nodes_url if __add_nodes_copying | bool and __add_nodes_built.needed else omit }}"
    boot_again: "{{ add_nodes_boot_again }}"
    planned_changes: "{{ __add_nodes_built.changes }}"
  vars:
    __runbook_options: "{{ __add_nodes_common | combine(add_nodes_boot) }}" # noqa: var-naming[no-role-prefix]
  register: __add_nodes_booted
  failed_when: __add_nodes_booted.failure is defined and __add_nodes_booted.hosts is not defined

- name: Let the hosts in, and tidy up after those that came
  block:
    - name: Follow the hosts in
      runbook.openshift.node_join:
        except_hosts: "{{ __add_nodes_unbooted }}"
      vars:
        __runbook_options: "{{ __add_nodes_common | combine(add_nodes_join) }}" # noqa: var-naming[no-role-prefix]
      register: __add_nodes_joined
  always:
    - name: Eject the image
      runbook.openshift.node_boot:
        state: absent
        image: "{{ __add_nodes_built.dest }}"
        planned_changes: "{{ __add_nodes_booted.changes + __add_nodes_joined.changes | default([]) }}"
      vars:
        __runbook_options: "{{ __add_nodes_common | combine(add_nodes_boot) }}" # noqa: var-naming[no-role-prefix]

- name: Require every host to have been booted
  ansible.builtin.assert:
    that: __add_nodes_booted.failure is not defined
    fail_msg: "{{ __add_nodes_booted.msg | default('') }}"
    quiet: true

- name: Delete the web server's copy
  ansible.builtin.file:
    path: "{{ __add_nodes_copy }}"
    state: absent
  delegate_to: "{{ add_nodes_web_server.host | default('localhost') }}"
  connection: ssh
  when: __add_nodes_copying | bool

- name: Delete the image
  runbook.openshift.node_image:
    state: absent
    dest: "{{ add_nodes_dest }}"
    planned_changes: "{{ __add_nodes_built.changes }}"
  vars:
    __runbook_options: "{{ __add_nodes_common | combine(add_nodes_image) }}" # noqa: var-naming[no-role-prefix]
  when: not add_nodes_keep_image | bool
