---
minor_changes:
  - >-
    New guard. Deleting, pruning, shrinking and upgrading a pool now stop at ``unmanaged_pods``, ``local_data``,
    ``pods_fit``, ``disruption_budgets``, ``running_jobs``, ``do_not_evict`` and ``vm_migration``. Without cluster
    access they stop at ``pod_checks``, and so does a lower ``node_pool_replicas`` of ``hosted_cluster``. Override
    each in ``skip_checks``, or with the ``allow_`` options, which ``nodepool`` now has too.
  - >-
    New guard. ``group_unshared`` stops a destroy when a resource group holds anything that is not the cluster's.
    Name the group in ``delete_resource_groups``, or put ``group_unshared`` in ``skip_checks``.
  - >-
    New guards. ``machine_off`` stops the install of a machine that is on, and ``never_a_node`` that of a host that
    was a node. Override with ``boot_again`` or ``skip_checks``. ``node_boot`` records each listed host that is a node,
    which is a change once.
  - >-
    New guard. ``production`` changes no other cluster until each host of ``production_canary`` has been judged
    healthy, and none if that pattern matches no host of the run. Use ``production_stage: rollout`` to go without.
  - >-
    New guard. A variable that is nearly one that guards a run, such as ``openshift_aproved_plan``, stops every change.
    Any other near miss is the warning ``variable_names``. List your own in ``openshift_own_variables``.
  - >-
    New guard. A column of ``hosts_csv`` that is not read is refused if it seems to hold a disk, an address, a role or
    a network setting, and is otherwise named by ``sheet_read``. Override with ``hosts_csv_ignore``. Many more titles
    are read, rows that are no workers are left out, and a plan shows each host's disk and network.
  - >-
    New guard. Azure or OCM settings that name different subscriptions, tenants, clouds or accounts are refused. Choose
    with ``auth_source`` or another option. ``AZURE_PROFILE``, ``RHCS_REFRESH_TOKEN`` and the plain output of
    ``az ad sp create-for-rbac`` are read.
  - >-
    An approved plan is bound to each cluster's ID and to its waivers, and is refused once it has been edited. A plan
    of 0.1.0 still works, with the warning ``plan_scope``. Changing modules return ``scope``, and take
    ``approved_scope``.
  - >-
    There are the variables ``openshift_cluster_id``, ``openshift_require_plan``, ``openshift_deadline``,
    ``openshift_plan_valid_hours``, ``openshift_change_ticket`` and ``audit_drift_fails``. The report has the user, the
    ticket, the collection's version, the plan's digest, and what each host declares.
  - >-
    Runs that change one cluster's pools take turns through a Lease. Apply ``examples/rbac/cluster.yml`` again, or
    ``lease_rights`` warns.
  - >-
    With ``cluster_access_request_admin``, ``audit`` and ``production --check`` have the credential issued.
bugfixes:
  - >-
    ``production`` and ``audit`` no longer ignore ``nodepool_upgrade_version`` and ``nodepool_replace_pool``. A
    scheduled ``production`` run carries them out.
  - >-
    An approved plan compares each change whole. It no longer covers a deletion that takes more than it did, a
    creation with fewer settings, or the deletion of a replaced pool without its drain. It does cover the nodes that a
    relabelled pool has gained.
  - >-
    Kubeconfigs are read as ``oc`` reads them, with every release of the kubernetes package. The first file's context
    wins, ``proxy-url`` and ``as`` are heeded, and a credential plugin's failure is named. Install the requirements
    again for SOCKS proxies.
  - >-
    After Ctrl-C, a module on a bastion with pipelining sends no further write. In a role, a bastion that cannot be
    reached fails the host with its cause in the report.
  - >-
    The infra pools follow ``infra_nodes_pool.version``, and are not reported as unlisted. An IngressController may
    have ``matchExpressions`` that are ``In`` with one value.
  - >-
    A ``nodes-config.yaml`` may have ``apiVersion``, ``kind`` and ``metadata``, and cards with kernel names. The
    ports of a bond are checked. A loopback ``image_url`` for a remote BMC is refused.
  - >-
    A report, a stored record or an input file of the wrong shape gets a plain message.
security_fixes:
  - >-
    A bundle has only the variables that the roles read, and none whose value comes from a vault. Check the
    ``inventory.yml`` of earlier bundles for your own ``openshift_*`` secrets.
