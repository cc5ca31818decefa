---
- name: Look for the marker
  ansible.builtin.stat:
    path: "{{ lookup('env', 'SANDBOX_DIR') }}/marker"
  register: marker_file

- name: Declare it
  runbook.openshift.change:
    action: create
    kind: marker
    name: sandbox
    before: {exists: "{{ marker_file.stat.exists }}"}
    after: {exists: true}
  register: marker_change

- name: Write it
  ansible.builtin.file:
    path: "{{ lookup('env', 'SANDBOX_DIR') }}/marker"
    state: touch
    mode: "0600"
  when: marker_change.apply

- name: Read it back
  ansible.builtin.stat:
    path: "{{ lookup('env', 'SANDBOX_DIR') }}/marker"
  register: marker_written
  failed_when: marker_change.apply and not marker_written.stat.exists
