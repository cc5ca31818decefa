---
argument_specs:
  main:
    short_description: Make the cluster's node pools match a declared list
    description:
      - Lists the pools, changes the declared ones side by side, waits for their nodes, and checks the health of all.
        With no list it changes nothing.
    options:
      openshift_nodepools:
        description: The pools, each with the options of M(runbook.openshift.nodepool).
        type: list
        elements: dict
      nodepools_prune:
        description: Whether to delete the pools that are not listed and that O(nodepools_owner) created.
        type: bool
        default: false
      nodepools_owner:
        description: The word that is recorded on new pools.
        type: str
        default: runbook.openshift
      nodepools_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      nodepools_wait_timeout:
        description: The seconds to wait for all pools together.
        type: int
        default: 3600
      nodepools_fail_on:
        description: The health of a pool from which on the host fails. Defaults to C(openshift_fail_on), or C(fail).
        type: str
        choices: [warn, unknown, fail, never]
      nodepools_lab:
        description: Whether to add the lab's pool, C(kata-nodepool) with two C(Standard_D4s_v5) nodes, unless the
          list has one of that name. The lab playbooks set this from C(openshift_lab).
        type: bool
        default: false
