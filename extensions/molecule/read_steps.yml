---
- name: Write the report so far
  runbook.openshift.report:
    dest: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/reports"
  register: written

- name: Read the steps of this host from it
  ansible.builtin.set_fact:
    steps: "{{ (clusters | selectattr('name', 'eq', inventory_hostname) | first).steps }}"
  vars:
    clusters: "{{ (lookup('file', written.files.json) | from_json).clusters }}"
