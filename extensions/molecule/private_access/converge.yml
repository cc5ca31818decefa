---
- name: Reach a new cluster
  hosts: private-hc
  gather_facts: false
  vars:
    private_access_kubeconfig: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/kubeconfig"
  roles:
    - {role: runbook.openshift.private_link, tags: molecule-idempotence-notest}
    - {role: runbook.openshift.private_cluster, tags: molecule-idempotence-notest}
    - runbook.openshift.private_access
  post_tasks:
    - name: Its nodes were listed
      ansible.builtin.assert:
        that: __private_access_nodes.nodes | length == 2
