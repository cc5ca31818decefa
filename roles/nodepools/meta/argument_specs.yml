---
argument_specs:
  main:
    short_description: Make the cluster's node pools match a declared list
    description:
      - Lists the pools; creates and scales, replaces, upgrades and prunes, in that order; and checks the health of
        all. With no list it changes nothing.
      - It heeds C(nodepool_replace_undo), the two C(nodepool_replace_allow_) variables, C(nodepool_upgrade_pools) and
        C(nodepool_upgrade_agree_to_version_gates). Each of those two roles does only its own stage.
      - Before it creates a pool for Kata, it checks that the cluster has a pull secret or gets C(kata_pull_secret).
    options: &options
      openshift_nodepools:
        description: The pools, each with the options of M(runbook.openshift.nodepool).
        type: list
        elements: dict
      nodepools_prune:
        description: Whether to delete the pools that are not listed and that O(nodepools_owner) created.
        type: bool
        default: false
      nodepools_owner:
        description: The owner tag for new pools. Pruning deletes only pools with this tag.
        type: str
        default: runbook.openshift
      nodepools_soak_seconds:
        description: How long workloads run on changed nodes before the health gate looks.
        type: int
        default: 60
      nodepools_settle_timeout:
        description: The seconds for which a drain may be blocked, or the health gate may wait.
        type: int
        default: 600
      nodepools_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      nodepools_wait_timeout:
        description: The seconds to wait for each stage, and for each pool's upgrade.
        type: int
        default: 4200
      nodepools_fail_on:
        description: The health of a pool from which on the host fails. Defaults to C(openshift_fail_on), or C(fail).
        type: str
        choices: [warn, unknown, fail, never]
      nodepools_lab:
        description: Whether to add the lab's pool, C(kata-nodepool) with two C(Standard_D4s_v5) nodes for Kata, unless the
          list has one of that name. The lab playbooks set this from C(openshift_lab).
        type: bool
        default: false
  steps:
    short_description: Take the changing steps alone
    description:
      - The role C(declared_state) includes this, once to plan and once to apply.
    options: *options
