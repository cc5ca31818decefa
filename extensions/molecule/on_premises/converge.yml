---
- name: Give each role a host of its own
  hosts: onprem
  gather_facts: false
  tasks:
    - name: Add the hosts
      ansible.builtin.import_tasks: ../add_hosts.yml
      vars:
        host_names:
          - boundary
          - add_nodes

- name: Look for the boundary of a standalone cluster
  hosts: boundary
  gather_facts: false
  vars:
    boundary_fail_on: never
  roles:
    - runbook.openshift.boundary
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
    - name: The cluster is not hosted
      ansible.builtin.assert:
        that: steps[-1].facts.hosted is false

- name: Add the servers, without the monitor
  hosts: add_nodes
  gather_facts: false
  vars:
    add_nodes_dest: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/node.iso"
    add_nodes_join: {monitor: false}
  roles:
    - runbook.openshift.add_nodes
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
    - name: No boot failed
      ansible.builtin.assert:
        that: booted.facts.hosts | map(attribute='state') | difference(['booted', 'joined']) | length == 0
      vars:
        booted: "{{ steps | selectattr('module', 'eq', 'node_boot') | rejectattr('check_mode') | first }}"
