---
- name: Give the routers two infra nodes in one zone
  hosts: rosa-hcp
  gather_facts: false
  vars:
    infra_nodes_zones: us-east-1b
    infra_nodes_pool: {instance_type: R5.xlarge}
    infra_nodes_components: [ingress]
  roles:
    - runbook.openshift.infra_nodes
  post_tasks:
    - name: The pool has two nodes
      ansible.builtin.assert:
        that: __infra_nodes_plan.nodepools | map(attribute='replicas') | list == [2]
