---
- name: Have an admin credential issued
  hosts: aro-lab
  gather_facts: false
  vars:
    openshift_kubeconfig: "{{ lookup('env', 'SANDBOX_DIR') }}/molecule.kubeconfig"
    cluster_access_request_admin: true
  roles:
    - runbook.openshift.cluster_access
  post_tasks:
    - name: It works with oc
      ansible.builtin.command:
        argv: [oc, --kubeconfig, "{{ openshift_kubeconfig }}", get, nodes]
      changed_when: false
