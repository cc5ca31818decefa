---
- name: Pack an archive
  hosts: aro-lab
  gather_facts: false
  vars:
    bundle_dest: "{{ lookup('ansible.builtin.env', 'SANDBOX_DIR') }}/bundle.tar.gz"
  roles:
    - runbook.openshift.bundle
  post_tasks:
    - name: It has a guide
      ansible.builtin.command: tar -tf {{ bundle_dest }} runbook-openshift/GUIDE.md # noqa: command-instead-of-module
      changed_when: false
