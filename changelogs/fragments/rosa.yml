---
minor_changes:
  - >-
    ROSA's version gates show their warning. A gate that is only about STS is agreed to without ``agree_to_version_gates``,
    as rosa does.
  - >-
    A wait on ROSA shows the upgrade policy's state. It ends early if the policy fails, if the cluster stops, or
    if EC2 refuses the instances for a fifth of ``wait_timeout``.
  - >-
    ``infra_placement`` has the warnings ``infra_zones`` and ``registry_spread``.
  - >-
    A member of ``dedicated-admins`` is told that a change needs ``cluster-admins``.
  - >-
    New guard. A ROSA upgrade stops if a policy to the same version starts more than ten minutes later; it used
    to count as done. Put ``upgrade_policy`` in ``skip_checks`` to leave the policy to its schedule.
  - >-
    New guard. On ROSA, too many nodes, tags that AWS or OCM refuse or reserve, and a spot price of 0 (``pool_limits``),
    an instance type that the zone lacks (``instance_type``), and an upgrade that OCM refuses in a dry run (``upgrade_path``)
    stop a task before its first write, also in check mode. ``skip_checks`` overrides each.
  - >-
    New guard. A monitoring config with a value of the wrong type fails ``monitoring_config``, in the audit too.
    ``skip_checks`` overrides it for a move.
bugfixes:
  - >-
    ``spot_max_price`` now works on ROSA HCP pools, also on those that rosa or Terraform made.
  - >-
    A pool can be created on ROSA after Red Hat has withdrawn the cluster's release. At every provider, a version
    that a new pool inherits gives a warning instead of a refusal, and the default version is one that is offered.
  - >-
    A ROSA pool no longer shows the cluster's AWS tags as its own, and a replacement does not send them again.
  - >-
    A ROSA pool can be upgraded after the cluster has changed its channel group.
  - >-
    ``infra_nodes`` creates pools only in zones that have untainted nodes. Infra pools that exist stay as they are.
  - >-
    ``infra_nodes_state: absent`` no longer waits for a registry pod that only the removal of the infra nodes can
    free.
  - >-
    A monitoring config with tabs between words or a closing ``---`` is accepted.
  - >-
    An incomplete reply from OCM gives a message that names the missing field.
  - >-
    A ROSA HCP pool that lacks nodes now fails ``pool_health``, unless its upgrade has started or a node has just
    joined. So ``audit`` and ``nodepools`` fail for such a pool; their ``_fail_on`` variables override that.
