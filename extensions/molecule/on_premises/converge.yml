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
          - cluster_upgrade
          - maintain_nodes
          - remove_nodes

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

- name: Ask for the release that the cluster has
  hosts: cluster_upgrade
  gather_facts: false
  vars:
    cluster_upgrade_version: 4.20.8
  roles:
    - runbook.openshift.cluster_upgrade
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
    - name: The cluster has that release
      ansible.builtin.assert:
        that: steps[-1].facts.finished and steps[-1].facts.version == '4.20.8'

- name: Plan the maintenance of a server
  hosts: maintain_nodes
  gather_facts: false
  vars:
    runbook_openshift_mode: plan
    maintain_nodes_names: [worker-1]
    maintain_nodes_tasks: "{{ playbook_dir }}/../read_steps.yml"
  roles:
    - runbook.openshift.maintain_nodes
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
    - name: The plan ends with the uncordon
      ansible.builtin.assert:
        that: steps[-1].changes | map(attribute='action') | list == ['uncordon']

- name: Plan the removal of a server
  hosts: remove_nodes
  gather_facts: false
  vars:
    runbook_openshift_mode: plan
    remove_nodes_names: [worker-2]
    remove_nodes_confirm: "{{ openshift_cluster | default(inventory_hostname) }}"
  roles:
    - runbook.openshift.remove_nodes
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
    - name: The machine goes off before its Node is deleted
      ansible.builtin.assert:
        that: steps[-1].changes[-2:] | map(attribute='action') | list == ['power off', 'delete']
