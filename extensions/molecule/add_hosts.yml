---
# A role that runs on a host of its own sees no variable and no result of another role.
- name: Add a host for each role
  ansible.builtin.add_host: "{{ {'name': item, 'groups': group_names, 'openshift_cluster': inventory_hostname} | combine(inherited) }}" # noqa: args[module]
  vars:
    inherited: "{{ hostvars[inventory_hostname] | dict2items | selectattr('key', 'match', pattern) | items2dict }}"
    pattern: ansible_connection|openshift_|kata_|private_|add_nodes_
  loop: "{{ host_names }}"
  changed_when: false
