---
- name: Prepare the management cluster, in a range of our choice
  hosts: private-hc
  gather_facts: false
  vars:
    private_link_subnet: {address_prefix: 10.1.64.0/24, grow_address_space: true}
  roles:
    - runbook.openshift.private_link
  post_tasks:
    - name: The subnet has that range
      ansible.builtin.assert:
        that: __private_link_subnet.address_prefix == '10.1.64.0/24'
