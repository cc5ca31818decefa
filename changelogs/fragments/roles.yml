---
minor_changes:
  - >-
    The new module ``audit_info`` takes every look at one cluster with one sign-in, and ``audit`` uses it. The report
    has the same steps as before.
  - >-
    Each ``_info`` module has the option ``fail_on``. ``verdict`` has ``module``, ``except_checks`` and ``msg``, and
    ``nodepool_set`` has ``planned_changes``.
  - >-
    Each runbook has a tag, for ``--tags`` and ``--skip-tags``. Runbooks that a host does not declare run no task in
    ``audit`` and ``production``.
  - >-
    The roles ``infra_nodes``, ``add_nodes`` and ``declared_state`` plan all of their steps before the first write, as
    the roles for private clusters do. A precondition of a late step now stops the run at the start. Override it with the
    role's ``skip_checks`` variable, as before.
  - >-
    New guard. ``verdict`` is ``unknown`` for a host of which nothing is on record; ``fail_on: fail`` lets such a host
    pass. ``audit`` warns of a host that names no cluster.
  - >-
    The plan of a private cluster that does not exist yet shows the steps inside it as ``deferred``.
  - >-
    The playbooks ``nodepools`` and ``aro_hcp_lab`` run the role ``kata`` for a host that sets ``kata_state: present``,
    as ``production`` does.
  - >-
    The new module ``infra_nodepools`` gives a cluster an infra pool in each zone, and the role ``infra_nodes`` uses it.
    ``report`` has the option ``set_stats``.
bugfixes:
  - >-
    The role ``kata`` creates its pool also when the role ``audit`` has run before it.
  - >-
    ``production`` chooses the canary and the batches once. Its time for a large fleet no longer grows with the square
    of the number of clusters.
  - >-
    In check mode, the role ``nodepools`` fails for an unhealthy pool when it plans no change, as the real run would.
