---
minor_changes:
  - >-
    New guard. ``audit``, and the verification in ``production``, run the checks of the new module
    ``cluster_health_info``. A dead node or an unavailable operator now fails a host. Override with ``audit_accepted``
    for one finding, or with ``audit_health: false`` for all.
  - >-
    The health checks need more rights to read. Apply ``examples/rbac/cluster.yml`` again, or ``health_rights`` is
    ``unknown``. A user with a client certificate also needs its ClusterRole ``runbook-alerts``, or
    ``audit_alerts: skip``.
  - >-
    New guard. ``fields_kept`` refuses to replace a ROSA pool that has a setting which the new pool would lose. Override
    it in ``skip_checks``.
  - >-
    ``audit_target_version`` reports what would stop an upgrade, and ``audit_baseline`` what is new and what is fixed.
  - >-
    The new module, role and playbook ``adopt`` write host variables for a cluster that exists.
  - >-
    ``cluster_kubeconfig`` works for ROSA, has ``state``, and can keep a credential off the disk. The new playbook
    ``cluster_access`` sets access up and removes it.
  - >-
    Clusters on an ACM or multicluster engine hub are found by the inventory plugin, and reached through the hub. The new
    module ``hub_access`` makes their service account.
  - >-
    The inventory plugin takes ``subscription_id: all``. It sets ``openshift_context_server``, which chooses a
    kubeconfig's context by the cluster's address.
bugfixes:
  - >-
    An audit has one finding for a cluster that it cannot enter. It warns of missing infra nodes only if the host declares
    them. It judges the ClusterOperators with ``operators_available`` instead of ``cluster_operators``.
  - >-
    The replacement of a HyperShift pool keeps the fields for which there is no option.
  - >-
    Without a path in ``openshift_kubeconfig``, ``cluster_access_request_admin`` keeps the credential in memory, and no
    longer fails.
