---
minor_changes:
  - >-
    The new module and role ``cluster_upgrade``, and the playbook ``upgrade``, upgrade a cluster's control plane and then
    its pools. ``production`` does that too for a host that sets ``cluster_upgrade_version``.
  - >-
    ``examples/rbac`` has the new ClusterRoles ``runbook-upgrade`` and ``runbook-management-upgrade``.
  - >-
    ``production_audit_unchanged: false`` leaves out the audit of the clusters that have nothing to change.
  - >-
    ``hosted_cluster`` takes ``release_image`` in ``initial``, for a cluster that is upgraded by other means afterwards.
