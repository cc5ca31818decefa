---
minor_changes:
  - >-
    ``sandboxed_containers`` has the option ``pull_secret``, and the roles have ``kata_pull_secret``. It is merged
    into ``kube-system/additional-pull-secret``; entries of others stay. Apply ``examples/rbac/cluster.yml`` again:
    ``runbook-change`` needs rights on pull secrets.
  - >-
    ``cluster_info`` returns ``unmet_requirements``, ``integration_subnet`` and ``max_nodes_total`` for ARO HCP,
    and ``cluster_state`` shows unmet requirements.
  - >-
    New guard. ``kata_pull_secret`` stops the creation of a Kata pool, and the operator's installation, on an Azure
    cluster that has no credentials for ``registry.redhat.io``, or whose pull secrets may not be read. Give ``kata_pull_secret``,
    or put ``kata_pull_secret`` in ``skip_checks``.
  - >-
    New guard. ``failed_pool`` stops an update or ``retry`` of a failed ARO HCP pool that lacks nodes, or whose
    nodes cannot be read, since that would lock the pool. Lowering the count, changing the version and deleting
    still work. Override with ``failed_pool`` in ``skip_checks``.
  - >-
    New guard. ``scale_from_zero`` warns at ``autoscaling.min: 0`` on ARO HCP, and stops an update of such a pool
    while it has no node. Raise ``min`` in the same change, or put ``scale_from_zero`` in ``skip_checks``.
  - >-
    New guard. ``pool_limits`` also stops an ARO HCP pool in the integration subnet, or with a ``min`` above the
    cluster's ``maxNodesTotal``. Override with ``pool_limits`` in ``skip_checks``.
bugfixes:
  - >-
    ``cluster_kubeconfig`` with an ``aro_api_version`` that cannot issue a credential says so, instead of failing
    with an unexpected error.
  - >-
    A kubeconfig whose CA data has no root certificate, as ARO HCP may issue it, now works on every supported Python,
    as it does with ``oc``.
  - >-
    The wait for Kata's operator shows OLM's reason, and stops at ``BundleUnpackFailed``, a failed InstallPlan or
    an unknown channel. The next run creates the failed Subscription anew.
  - >-
    A new ARO HCP pool that is ``Accepted`` has the state ``creating``, not ``updating``. After five minutes of
    that, ``nodepool_info`` fails it and a wait stops.
  - >-
    A failed or overdue pool operation names its likely cause, and a wait names the PodDisruptionBudget that holds
    a node's drain.
  - >-
    ``nodepool_info`` no longer blames the quota for ARO HCP's false alarm, nor Red Hat for VMs that Azure refused,
    and does not warn of the version of a pool without nodes.
  - >-
    ``boundary_info`` with ``provider`` accepts a degraded ``console`` on an ARO HCP cluster that has no external
    auth.
  - >-
    Azure's refusals for a policy, a lock, a deny assignment, a wrong tenant and an unserved API version each get
    the right next step. ``ReferencedResourceNotProvisioned`` is retried. A CA or client certificate file that cannot
    be used is named.
