---
argument_specs:
  main:
    short_description: Upgrade a cluster's control plane, and then its pools
    description:
      - Checks the cluster's health and what it is offered, upgrades the control plane, and then the pools one after
        another. A health gate comes after each step. The playbooks C(upgrade) and C(production) run it across a fleet.
      - It heeds C(audit_alerts) and C(audit_end_of_life).
    options: &options
      cluster_upgrade_version:
        description: A release such as V(4.20.8), a minor version such as V('4.20') in quotes, or V(latest_patch).
        type: raw
        required: true
      cluster_upgrade_pools:
        description: With V(now) the pools follow the control plane. With V(later) no worker restarts.
        type: str
        choices: [now, later]
        default: now
      cluster_upgrade_pool_order:
        description: The pools that go first, in order. The others follow from the smallest up, and infra pools last.
        type: list
        elements: str
        default: []
      cluster_upgrade_accept_risks:
        description: The risks of a conditional update that you accept, by their names or by a minor version in quotes.
        type: list
        elements: raw
        default: []
      cluster_upgrade_agree_to_version_gates:
        description: The acknowledgements and version gates that you agree to, by their IDs or by a minor version in quotes.
        type: list
        elements: raw
        default: []
      cluster_upgrade_allow_unmanaged_pods_namespaces:
        description: The namespaces in which pods that no controller makes again may be lost.
        type: list
        elements: str
        default: []
      cluster_upgrade_allow_local_data_namespaces:
        description: The namespaces in which the local data of pods may be lost.
        type: list
        elements: str
        default: []
      cluster_upgrade_soak_seconds:
        description: How long workloads run after each step before the health gate looks.
        type: int
        default: 60
      cluster_upgrade_settle_timeout:
        description: The seconds to wait for a recovery, at the health gate and before a later step.
        type: int
        default: 600
      cluster_upgrade_stall_timeout:
        description: The seconds without progress after which a rollout counts as stalled.
        type: int
        default: 5400
      cluster_upgrade_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      cluster_upgrade_wait:
        description: Whether to wait. Otherwise a run starts the next step, and a later run goes on from there.
        type: bool
        default: true
      cluster_upgrade_wait_timeout:
        description: The seconds to wait for each step.
        type: int
        default: 14400
      openshift_nodepools:
        description: The declared pools. One whose C(version) is a release is not taken beyond it.
        type: list
        elements: dict
  steps:
    short_description: Take the changing steps alone
    description:
      - The role C(declared_state) includes this, once to plan and once to apply.
    options: *options
