---
- name: Add the servers, without the monitor
  hosts: onprem
  gather_facts: false
  vars:
    add_nodes_dest: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/node.iso"
    add_nodes_join: {monitor: false}
  roles:
    - runbook.openshift.add_nodes
  post_tasks:
    - name: No boot failed
      ansible.builtin.assert:
        that: __add_nodes_booted.hosts | map(attribute='state') | difference(['booted', 'joined']) | length == 0
