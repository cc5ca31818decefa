---
- name: Take each batch
  ansible.builtin.include_tasks: batch.yml
  loop: "{{ __maintain_nodes_order.batches }}"
  loop_control:
    loop_var: __maintain_nodes_batch
