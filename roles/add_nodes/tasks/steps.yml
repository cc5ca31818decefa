---
- name: Build the image
  runbook.openshift.node_image:
    dest: "{{ add_nodes_dest }}"
    boot_again: "{{ add_nodes_boot_again }}"
    options: "{{ __add_nodes_common | combine(add_nodes_image) }}"
  register: __add_nodes_built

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

- name: Boot the hosts, and let in those that were booted even if another was not
  block:
    - name: Boot the hosts
      runbook.openshift.node_boot:
        image: "{{ __add_nodes_built.dest }}"
        image_url: "{{ __add_nodes_url if __add_nodes_copying | bool and __add_nodes_built.needed else omit }}"
        boot_again: "{{ add_nodes_boot_again }}"
        options: "{{ __add_nodes_common | combine(add_nodes_boot) }}"
      register: __add_nodes_booted
  always:
    - name: Let the hosts in, and tidy up after those that came
      when: __add_nodes_booted.hosts is defined
      block:
        - name: Follow the hosts in
          runbook.openshift.node_join:
            except_hosts: "{{ __add_nodes_unbooted }}"
            options: "{{ __add_nodes_common | combine(add_nodes_join) }}"
      always:
        - name: Eject the image
          runbook.openshift.node_boot:
            state: absent
            image: "{{ __add_nodes_built.dest }}"
            options: "{{ __add_nodes_common | combine(add_nodes_boot) }}"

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
    options: "{{ __add_nodes_common | combine(add_nodes_image) }}"
  when: not add_nodes_keep_image | bool
