---
- name: Require the cluster's name to be repeated
  ansible.builtin.fail:
    msg: No node was removed. To remove nodes of this cluster, set remove_nodes_confirm to {{ __remove_nodes_cluster }}.
  when: remove_nodes_confirm | default('', true) | trim | lower != __remove_nodes_cluster

- name: Plan every step, then take them
  ansible.builtin.include_tasks: steps.yml
  loop: "{{ query('runbook.openshift.modes') }}"
  loop_control:
    loop_var: runbook_openshift_mode
