---
- name: Check every step, unless the playbook has
  ansible.builtin.include_tasks: rehearse.yml
  when: not __runbook_planning | default(ansible_check_mode) and __private_access_file is not defined

- name: Take the steps
  ansible.builtin.import_tasks: steps.yml

- name: Prove the access
  when: not __runbook_planning | default(ansible_check_mode) or __private_access_file.changes | length == 0
  block:
    - name: List the nodes through the private path
      runbook.openshift.node_trace_info:
        provider: hypershift
        kubeconfig: "{{ __private_access_file.dest }}"
        port_forward: "{{ private_access_port_forward }}"
      register: __private_access_nodes

    - name: Require the cluster to answer
      ansible.builtin.assert:
        that: __private_access_problems | length == 0
        fail_msg: "{{ __private_access_problems | join(' ') }}"
        quiet: true
      vars:
        __private_access_problems: "{{ __private_access_nodes.checks | runbook.openshift.problems(private_access_fail_on, ansible_check_mode) }}"
