---
maintain_nodes_names: []
maintain_nodes_selector: {}
maintain_nodes_batch_size: 1
maintain_nodes_reason: "{{ maintain_nodes_tasks | basename }}"
maintain_nodes_allow_unmanaged_pods_namespaces: []
maintain_nodes_allow_local_data_namespaces: []
maintain_nodes_soak_seconds: 60
maintain_nodes_settle_timeout: 600
maintain_nodes_skip_checks: []
maintain_nodes_wait_timeout: 4200
