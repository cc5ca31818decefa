---
- name: Give each role a host of its own
  hosts: rosa-hcp
  gather_facts: false
  tasks:
    - name: Add the hosts
      ansible.builtin.import_tasks: ../add_hosts.yml
      vars:
        host_names:
          - adopt
          - infra_audit
          - infra_nodes

- name: Describe the cluster as it is
  hosts: adopt
  gather_facts: false
  vars:
    adopt_dir: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/adopted"
  roles:
    - runbook.openshift.adopt
  post_tasks:
    - name: The file has its pools
      ansible.builtin.assert:
        that: (lookup('ansible.builtin.file', adopt_dir ~ '/host_vars/adopt.yml') | from_yaml).openshift_nodepools | length == 3

- name: Audit a cluster that has no infra nodes
  hosts: infra_audit
  gather_facts: false
  roles:
    - runbook.openshift.infra_audit
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
      tags: molecule-idempotence-notest
    - name: It says so
      ansible.builtin.assert:
        that:
          - steps[-1].facts.flavor == 'hcp'
          - steps[-1].facts.infra_nodes == []
          - steps[-1].checks | map(attribute='status') | reject('eq', 'pass') | unique | list == ['warn']
      tags: molecule-idempotence-notest

- name: Give the routers two infra nodes in one zone
  hosts: infra_nodes
  gather_facts: false
  vars:
    infra_nodes_zones: us-east-1b
    infra_nodes_pool: {instance_type: R5.xlarge}
    infra_nodes_components: [ingress]
  roles:
    - runbook.openshift.infra_nodes
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
    - name: The pool has two nodes
      ansible.builtin.assert:
        that: >-
          (steps | selectattr('module', 'eq', 'infra_nodepools') | last).facts.nodepools | map(attribute='replicas') | list == [2]
