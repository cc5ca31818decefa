---
argument_specs:
  main:
    short_description: Drain nodes a few at a time, run your tasks on them, and put them back in service
    description:
      - For each batch it drains the nodes, runs your tasks once for each node, waits until the nodes are Ready, uncordons
        them, and passes the health gate. Every batch is checked before the first node is cordoned.
      - Another run goes on where one has stopped. It repeats your tasks for the batch that was not finished.
    options:
      maintain_nodes_names:
        description: The names of the nodes.
        type: list
        elements: str
        default: []
      maintain_nodes_selector:
        description: Or the labels that the nodes have.
        type: dict
        default: {}
      maintain_nodes_tasks:
        description: The path of a file with your tasks, from the folder in which you run Ansible. They get the name of the node as
          C(maintain_nodes_node). They do not run in check mode.
        type: path
        required: true
      maintain_nodes_batch_size:
        description: How many workers are out of service at a time. A control-plane node always goes alone.
        type: int
        default: 1
      maintain_nodes_reason:
        description: What the maintenance is for. One with another reason begins anew. Defaults to the name of the tasks file.
        type: str
      maintain_nodes_node:
        description: The role sets this for your tasks.
        type: str
      maintain_nodes_allow_unmanaged_pods_namespaces:
        description: The namespaces in which pods that no controller makes again may be lost.
        type: list
        elements: str
        default: []
      maintain_nodes_allow_local_data_namespaces:
        description: The namespaces in which the local data of pods may be lost.
        type: list
        elements: str
        default: []
      maintain_nodes_soak_seconds:
        description: How long workloads run before the health gate looks.
        type: int
        default: 60
      maintain_nodes_settle_timeout:
        description: The seconds for which a drain may be blocked, or the health gate may wait for a recovery.
        type: int
        default: 600
      maintain_nodes_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      maintain_nodes_wait_timeout:
        description: The seconds to wait for each step.
        type: int
        default: 4200
