---
- name: Give each role a host of its own
  hosts: private-hc
  gather_facts: false
  tasks:
    - name: Add the hosts
      ansible.builtin.import_tasks: ../add_hosts.yml
      vars:
        host_names:
          - private_cluster
          - private_link
          - private_access

- name: Create a public cluster, which needs nothing of the management cluster's network
  hosts: private_cluster
  gather_facts: false
  vars:
    openshift_cluster: public-hc
    private_cluster_endpoint_access: public
    private_cluster_location: West Europe
    private_cluster_replicas: "1"
  roles:
    - runbook.openshift.private_cluster
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
    - name: It is Available
      ansible.builtin.assert:
        that: >-
          (steps | selectattr('module', 'eq', 'hosted_cluster') | last).facts.available

- name: Prepare the management cluster, in a range of our choice
  hosts: private_link
  gather_facts: false
  vars:
    private_link_subnet: {address_prefix: 10.1.64.0/24, grow_address_space: true}
  roles:
    - runbook.openshift.private_link
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
    - name: The subnet has that range
      ansible.builtin.assert:
        that: >-
          (steps | selectattr('module', 'eq', 'private_link') | last).facts.address_prefix == '10.1.64.0/24'

- name: Reach a new private cluster
  hosts: private_access
  gather_facts: false
  vars:
    private_access_kubeconfig: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/kubeconfig"
  roles:
    - {role: runbook.openshift.private_link, tags: molecule-idempotence-notest}
    - {role: runbook.openshift.private_cluster, tags: molecule-idempotence-notest}
    - runbook.openshift.private_access
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
    - name: Its nodes were listed
      ansible.builtin.assert:
        that: >-
          (steps | selectattr('module', 'eq', 'node_trace_info') | last).facts.nodes | length == 2
