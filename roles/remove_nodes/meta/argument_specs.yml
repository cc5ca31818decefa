---
argument_specs:
  main:
    short_description: Remove workers, or replace them under their old names
    description:
      - Drains the nodes, switches their machines off, and deletes their Nodes. In a HyperShift pool it has them replaced.
      - It finds the BMC or VM of a node among the hosts of the role C(add_nodes), or in C(remove_nodes_hosts).
    options:
      remove_nodes_names:
        description: The names of the nodes.
        type: list
        elements: str
        required: true
      remove_nodes_confirm:
        description: The cluster's name, repeated. Check mode needs it too.
        type: str
      remove_nodes_replace:
        description: Whether to install each node again in the same run, from its entry among the hosts of C(add_nodes).
          That erases the disks of that machine.
        type: bool
        default: false
      remove_nodes_hosts:
        description: Entries with the BMCs or VMs of the old machines, if those differ from the hosts of C(add_nodes).
        type: list
        elements: dict
        default: []
      remove_nodes_powered_off:
        description: The nodes whose machines you have switched off yourself.
        type: list
        elements: str
        default: []
      remove_nodes_destroy_machines:
        description: Whether a node may be removed whose Machine takes its VM and disks with it.
        type: bool
        default: false
      remove_nodes_shutdown_timeout:
        description: The seconds that a system has to shut down, before its power is cut.
        type: int
        default: 300
      remove_nodes_allow_unmanaged_pods_namespaces:
        description: The namespaces in which pods that no controller makes again may be lost.
        type: list
        elements: str
        default: []
      remove_nodes_allow_local_data_namespaces:
        description: The namespaces in which the local data of pods may be lost.
        type: list
        elements: str
        default: []
      remove_nodes_soak_seconds:
        description: How long workloads run before the health gate looks.
        type: int
        default: 60
      remove_nodes_settle_timeout:
        description: The seconds for which a drain may be blocked, or the health gate may wait for a recovery.
        type: int
        default: 600
      remove_nodes_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      remove_nodes_wait_timeout:
        description: The seconds to wait for each step.
        type: int
        default: 4200
  lab_teardown:
    short_description: Remove the listed hosts that the role add_nodes has installed
    description:
      - The playbook C(lab_teardown) includes this. A node that has joined in another way stays.
    options: {}
