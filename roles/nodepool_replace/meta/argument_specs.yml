---
argument_specs:
  main:
    short_description: Replace a node pool by one with another VM size or other fixed settings
    description:
      - Creates the new pool with the old one's other settings, waits for its nodes, checks that the pods fit, drains
        the old nodes through the eviction API, passes the health gate and deletes the old pool. A blocked drain
        deletes nothing, and the next run resumes it.
      - It carries out the C(replaces) entries of O(openshift_nodepools), and the one that O(nodepool_replace_pool)
        names. With C(nodepool_upgrade_version), a new pool starts at that version.
    options: &options
      openshift_nodepools:
        description: The declared pools, each with the options of M(runbook.openshift.nodepool).
        type: list
        elements: dict
      nodepool_replace_pool:
        description: A pool to replace that is not in the list.
        type: str
      nodepool_replace_name:
        description: The name of the pool that takes its place.
        type: str
      nodepool_replace_instance_type:
        description: The new pool's VM size. Defaults to the old one's.
        type: str
      nodepool_replace_settings:
        description: More options of M(runbook.openshift.nodepool) for the new pool.
        type: dict
        default: {}
      nodepool_replace_drain_only:
        description: Whether to stop after the drain and the health gate. Another tool then creates and deletes the pools.
        type: bool
        default: false
      nodepool_replace_undo:
        description: Whether to take an unfinished replacement back.
        type: bool
        default: false
      nodepool_replace_allow_unmanaged_pods:
        description: Whether to evict pods that no controller makes again.
        type: bool
        default: false
      nodepool_replace_allow_unmanaged_pods_namespaces:
        description: The namespaces in which to evict such pods. A name may be a pattern, as in C(dev-*).
        type: list
        elements: str
        default: []
      nodepool_replace_allow_local_data:
        description: Whether the data in C(emptyDir) volumes, C(hostPath) volumes and local PersistentVolumes may be
          lost. The platform's scratch space needs no waiver.
        type: bool
        default: false
      nodepool_replace_allow_local_data_namespaces:
        description: The namespaces whose local data may be lost. A name may be a pattern, as in C(dev-*).
        type: list
        elements: str
        default: []
      nodepool_replace_soak_seconds:
        description: How long the moved pods run before the health gate looks.
          Defaults to C(nodepools_soak_seconds), or 60.
        type: int
      nodepool_replace_settle_timeout:
        description: The seconds for which the drain may be blocked, or the health gate may wait.
          Defaults to C(nodepools_settle_timeout), or 600.
        type: int
      nodepool_replace_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      nodepool_replace_wait_timeout:
        description: The seconds to wait for each of the new nodes, the drain and the deletion. The drain includes the
          wait for running Jobs, builds and pipelines.
        type: int
        default: 4200
  steps:
    short_description: Take the changing steps alone
    description:
      - The role C(declared_state) includes this, once to plan and once to apply.
    options: *options
