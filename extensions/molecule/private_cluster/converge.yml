---
- name: Create a public cluster, which needs nothing of the management cluster's network
  hosts: private-hc
  gather_facts: false
  vars:
    private_cluster_endpoint_access: public
    private_cluster_location: West Europe
    private_cluster_replicas: "1"
  roles:
    - runbook.openshift.private_cluster
  post_tasks:
    - name: It is Available
      ansible.builtin.assert:
        that: __private_cluster_made.available
