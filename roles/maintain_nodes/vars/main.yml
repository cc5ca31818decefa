---
__maintain_nodes_file: "{{ maintain_nodes_tasks | trim | expanduser | realpath }}"
