---
argument_specs:
  main:
    short_description: Upgrade node pools one after another, a canary first
    description:
      - Checks version skew, spare quota and the pods of all pools, and then upgrades them in order. A pool
        is done when its nodes run the new version, and the next begins only after the health gate.
      - The target is each pool's C(version) in O(openshift_nodepools), or O(nodepool_upgrade_version).
      - It heeds the C(nodepool_replace_allow_) variables, which accept the loss of a pod or of its local data.
    options: &options
      openshift_nodepools:
        description: The declared pools, each with the options of M(runbook.openshift.nodepool).
        type: list
        elements: dict
      nodepool_upgrade_version:
        description: A release such as V(4.21.5), V(latest_patch) or V(control_plane).
        type: raw
      nodepool_upgrade_pools:
        description: The pools in order, the canary first. Defaults to the list's or, with no list, to all from the
          smallest up.
        type: list
        elements: str
        default: []
      nodepool_upgrade_agree_to_version_gates:
        description: Whether to give the agreements that ROSA asks for before some upgrades. Set it for one run, since
          it agrees to every gate.
        type: bool
        default: false
      nodepool_upgrade_soak_seconds:
        description: How long workloads run on a pool's new nodes before the health gate looks.
          Defaults to C(nodepools_soak_seconds), or 60.
        type: int
      nodepool_upgrade_settle_timeout:
        description: The seconds for which the health gate waits for a recovery.
          Defaults to C(nodepools_settle_timeout), or 600.
        type: int
      nodepool_upgrade_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      nodepool_upgrade_wait_timeout:
        description: The seconds to wait for each pool.
        type: int
        default: 4200
  steps:
    short_description: Take the changing steps alone
    description:
      - The role C(declared_state) includes this, once to plan and once to apply.
    options: *options
