---
- name: Require the file with the tasks
  ansible.builtin.fail:
    msg: No node was drained. There is no file {{ __maintain_nodes_file }}. Give its path in maintain_nodes_tasks.
  when: __maintain_nodes_file is not file

- name: Divide the nodes into batches
  runbook.openshift.node_drain_info:
    nodes: "{{ maintain_nodes_names }}"
    node_selector: "{{ maintain_nodes_selector }}"
    batch_size: "{{ maintain_nodes_batch_size }}"
    reason: "{{ maintain_nodes_reason }}"
  register: __maintain_nodes_order

- name: Plan every step, then take them
  ansible.builtin.include_tasks: batches.yml
  loop: "{{ query('runbook.openshift.modes') }}"
  loop_control:
    loop_var: runbook_openshift_mode
