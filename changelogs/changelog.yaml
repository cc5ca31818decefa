---
ancestor: null
releases:
  0.1.0:
    changes:
      release_summary: The first release. It has modules, roles and playbooks for
        node pools on ARO HCP, ROSA and HyperShift, infra nodes, private HyperShift
        clusters on Azure and on-premises nodes; and for fleets an inventory plugin,
        an audit, a staged rollout, AAP configuration and an offline bundle.
    fragments:
      - first-release.yml
    modules:
      - description: Prove where a cluster's control plane runs
        name: boundary_info
        namespace: ''
      - description: Pack all that a customer without internet needs into one archive
        name: bundle
        namespace: ''
      - description: List or show OpenShift clusters
        name: cluster_info
        namespace: ''
      - description: Write a cluster's admin kubeconfig
        name: cluster_kubeconfig
        namespace: ''
      - description: Create, change or destroy a hosted cluster on Azure
        name: hosted_cluster
        namespace: ''
      - description: Create or delete a hosted cluster's Azure identities
        name: hosted_cluster_iam
        namespace: ''
      - description: Create or delete a hosted cluster's Azure infrastructure
        name: hosted_cluster_infra
        namespace: ''
      - description: Install the HyperShift operator for private clusters on Azure
        name: hypershift_operator
        namespace: ''
      - description: Move OpenShift's own workloads to infra nodes, or back
        name: infra_placement
        namespace: ''
      - description: Audit the infra nodes, and what does and does not run on them
        name: infra_placement_info
        namespace: ''
      - description: Boot hosts once from a node image
        name: node_boot
        namespace: ''
      - description: Build the ISO or PXE files that add nodes to a cluster
        name: node_image
        namespace: ''
      - description: Follow hosts into a cluster, and approve their certificates and
          no others
        name: node_join
        namespace: ''
      - description: Trace each node to its pool and its cloud VM
        name: node_trace_info
        namespace: ''
      - description: Create, scale, upgrade, label, taint or delete a node pool
        name: nodepool
        namespace: ''
      - description: List node pools, and explain an unhealthy one
        name: nodepool_info
        namespace: ''
      - description: Make a cluster's node pools match a list
        name: nodepool_set
        namespace: ''
      - description: Prepare the NAT subnet in a management cluster's VNet
        name: private_link
        namespace: ''
      - description: Show a hosted cluster's Private Link, and why it is stuck
        name: private_link_info
        namespace: ''
      - description: Link a private cluster's DNS zones to peered VNets
        name: private_link_peer
        namespace: ''
      - description: Write the evidence report of this run
        name: report
        namespace: ''
      - description: Run Kata Containers on some nodes of a hosted cluster
        name: sandboxed_containers
        namespace: ''
      - description: Judge a host by all that this run has found
        name: verdict
        namespace: ''
    plugins:
      filter:
        - description: List the infra pools that a cluster needs
          name: infra_pools
          namespace: null
        - description: List the pools that are for Kata
          name: kata_pools
          namespace: null
        - description: Say which checks should stop a run
          name: problems
          namespace: null
      inventory:
        - description: Find ARO HCP, ROSA and HyperShift clusters
          name: clusters
          namespace: null
    release_date: '2026-12-26'
  0.2.0:
    changes:
      breaking_changes:
        - A ROSA HCP pool that lacks nodes now fails ``pool_health``, unless its upgrade
          has started or a node has just joined. So ``audit`` and ``nodepools`` fail
          for such a pool; their ``_fail_on`` variables override that.
        - A ROSA upgrade stops if a policy to the same version starts more than ten
          minutes later; it used to count as done. Put ``upgrade_policy`` in ``skip_checks``
          to leave the policy to its schedule.
        - A change of ``release_image`` on a running cluster stops at ``release_downgrade``,
          ``upgrade_path`` (a jump over a minor release, an update that the channel
          does not offer, or a digest or tag whose version is not known) and ``upgrade_ready``.
          Override each with ``skip_checks``.
        - A column of ``hosts_csv`` that is not read is refused if it seems to hold
          a disk, an address, a role or a network setting, and is otherwise named
          by ``sheet_read``. Override with ``hosts_csv_ignore``. Many more titles
          are read, rows that are no workers are left out, and a plan shows each host's
          disk and network.
        - A monitoring config with a value of the wrong type fails ``monitoring_config``,
          in the audit too. ``skip_checks`` overrides it for a move.
        - A new hosted cluster stops at ``release_private`` (a release before 4.22
          that is not Public), ``release_supported`` (the operator does not support
          the release), ``cluster_ranges`` (overlapping address ranges) and ``external_dns``
          (a public API whose name no external-dns serves; also on a change to PublicAndPrivate).
          Override each with ``skip_checks``.
        - 'A replacement does not evict a pod that is annotated ``safe-to-evict: "false"``
          or ``karpenter.sh/do-not-disrupt``, and stops after ``settle_timeout``.
          To evict it, put ``do_not_evict`` in ``skip_checks``.'
        - A replacement or upgrade stops if a virtual machine cannot migrate, or if
          the dry-run eviction that finds this out is not permitted. To go on, put
          ``vm_migration`` in ``skip_checks``.
        - A replacement stops before it creates a pool if a webhook would deny the
          cordon (``drain_rights``), if topology spread would leave a pod Pending
          for good, or if a pod needs a node label that was set by hand (``pods_fit``).
          To go on, put that id in ``skip_checks``.
        - A replacement stops if a bound local PersistentVolume is on an old node,
          or if PersistentVolumes cannot be listed. To go on, use ``allow_local_data``
          for the first, or put ``local_data`` in ``skip_checks`` for either.
        - A replacement waits, within ``wait_timeout``, for running Jobs, builds and
          pipelines, where it used to evict them. To evict them, put ``running_jobs``
          in ``skip_checks``.
        - A role stops if one of its dictionaries of options, such as ``private_cluster_options``,
          sets ``state``, which could destroy a cluster without the confirming variable.
          To choose the state yourself, call the module.
        - A task that adds nodes to a HyperShift cluster on Azure stops at ``encryption_at_host``
          if the subscription has not registered that feature. ``hosted_cluster``
          now also has the checks ``quota`` and ``size_available``. Override each
          with ``skip_checks``.
        - A variable that is nearly one that guards a run, such as ``openshift_aproved_plan``,
          stops every change. Any other near miss is the warning ``variable_names``.
          List your own in ``openshift_own_variables``.
        - Azure or OCM settings that name different subscriptions, tenants, clouds
          or accounts are refused. Choose with ``auth_source`` or another option.
          ``AZURE_PROFILE``, ``RHCS_REFRESH_TOKEN`` and the plain output of ``az ad
          sp create-for-rbac`` are read.
        - Deleting, pruning, shrinking and upgrading a pool now stop at ``unmanaged_pods``,
          ``local_data``, ``pods_fit``, ``disruption_budgets``, ``running_jobs``,
          ``do_not_evict`` and ``vm_migration``. Without cluster access they stop
          at ``pod_checks``, and so does a lower ``node_pool_replicas`` of ``hosted_cluster``.
          Override each in ``skip_checks``, or with the ``allow_`` options, which
          ``nodepool`` now has too.
        - Destroying a hosted cluster, its infrastructure or its identities stops
          before the first deletion when a resource lock forbids one or locks cannot
          be read (``not_locked``), or when something else uses the cluster's subnet
          or network security group (``network_unused``). To override a check, put
          its id in ``skip_checks``.
        - On ROSA, too many nodes, tags that AWS or OCM refuse or reserve, and a spot
          price of 0 (``pool_limits``), an instance type that the zone lacks (``instance_type``),
          and an upgrade that OCM refuses in a dry run (``upgrade_path``) stop a task
          before its first write, also in check mode. ``skip_checks`` overrides each.
        - The check ``machine_supported`` stops a run for an OCI instance that is
          bare metal, runs Windows, or lacks UEFI, a paravirtualized boot volume or
          paravirtualized networking. To override it, put ``machine_supported`` in
          ``skip_checks``.
        - 'The health checks need more rights to read. Apply ``examples/rbac/cluster.yml``
          again, or ``health_rights`` is ``unknown``. A user with a client certificate
          also needs its ClusterRole ``runbook-alerts``, or ``audit_alerts: skip``.'
        - The roles ``infra_nodes``, ``add_nodes`` and ``declared_state`` plan all
          of their steps before the first write, as the roles for private clusters
          do. A precondition of a late step now stops the run at the start. Override
          it with the role's ``skip_checks`` variable, as before.
        - '``audit``, and the verification in ``production``, run the checks of the
          new module ``cluster_health_info``. A dead node or an unavailable operator
          now fails a host. Override with ``audit_accepted`` for one finding, or with
          ``audit_health: false`` for all.'
        - '``failed_pool`` stops an update or ``retry`` of a failed ARO HCP pool that
          lacks nodes, or whose nodes cannot be read, since that would lock the pool.
          Lowering the count, changing the version and deleting still work. Override
          with ``failed_pool`` in ``skip_checks``.'
        - '``fields_kept`` refuses to replace a ROSA pool that has a setting which
          the new pool would lose. Override it in ``skip_checks``.'
        - '``group_unshared`` stops a destroy when a resource group holds anything
          that is not the cluster''s. Name the group in ``delete_resource_groups``,
          or put ``group_unshared`` in ``skip_checks``.'
        - '``hypershift_operator`` stops when new credentials name another subscription
          or cloud than the management cluster''s (``operator_subscription``), cannot
          sign in, or are a managed identity on a cluster without workload identity
          (``operator_sign_in``), or lack rights (``operator_rights``). For credentials
          that are already installed, or when Azure cannot be reached, it only warns.
          To override a check, put its id in ``skip_checks``.'
        - '``hypershift_operator`` stops when the program''s release is not that of
          the operator''s image, or cannot be shown to be, and on a first install
          without ``hypershift_image`` (``operator_image``). To override a check,
          put its id in ``skip_checks``.'
        - '``hypershift_operator`` stops when the settings or credentials of external-dns
          are incomplete (``external_dns_settings``). To override a check, put its
          id in ``skip_checks``.'
        - '``kata_pull_secret`` stops the creation of a Kata pool, and the operator''s
          installation, on an Azure cluster that has no credentials for ``registry.redhat.io``,
          or whose pull secrets may not be read. Give ``kata_pull_secret``, or put
          ``kata_pull_secret`` in ``skip_checks``.'
        - '``lab_teardown`` also switches off and removes the on-premises nodes that
          ``add_nodes`` has installed, on a host that has ``openshift_lab``. To keep
          them, run it with ``--skip-tags add_nodes``.'
        - '``machine_off`` stops the install of a machine that is on, and ``never_a_node``
          that of a host that was a node. Override with ``boot_again`` or ``skip_checks``.
          ``node_boot`` records each listed host that is a node, which is a change
          once.'
        - '``node_image`` stops for a host name over 63 characters (``host_name``),
          and for a host that gets no address in an IP version of the cluster or of
          its DNS server (``address_families``). Name the check in ``skip_checks``
          to override it.'
        - '``node_join`` never approves an address that a Node only reports if it
          is another node''s or host''s, a virtual IP, or in the service or pod network.
          If it is the host''s own, give it in ``ips``.'
        - '``node_join`` refuses labels that select two custom MachineConfigPools.
          To go on, put ``one_machine_config_pool`` in ``skip_checks``.'
        - '``oidc_issuer`` stops a run if the issuer publishes the signing key without
          the ``kid`` that the cluster''s tokens carry. Override it with ``skip_checks``.'
        - '``operator_settings`` now also stops for an operator with 0 or more than
          2 replicas, for unknown settings of an external-dns that is to change, and
          after an install that did not set what the task states. To override a check,
          put its id in ``skip_checks``.'
        - '``pool_limits`` also stops an ARO HCP pool in the integration subnet, or
          with a ``min`` above the cluster''s ``maxNodesTotal``. Override with ``pool_limits``
          in ``skip_checks``.'
        - '``private_link_peer`` stops when either VNet is already peered with a range
          that overlaps the other (``peer_range``). To override a check, put its id
          in ``skip_checks``.'
        - '``production`` and ``audit`` no longer ignore ``nodepool_upgrade_version``
          and ``nodepool_replace_pool``. A scheduled ``production`` run carries them
          out.'
        - '``production`` changes no other cluster until each host of ``production_canary``
          has been judged healthy, and none if that pattern matches no host of the
          run. Use ``production_stage: rollout`` to go without.'
        - '``scale_from_zero`` warns at ``autoscaling.min: 0`` on ARO HCP, and stops
          an update of such a pool while it has no node. Raise ``min`` in the same
          change, or put ``scale_from_zero`` in ``skip_checks``.'
        - '``verdict`` is ``unknown`` for a host of which nothing is on record; ``fail_on:
          fail`` lets such a host pass. ``audit`` warns of a host that names no cluster.'
      bugfixes:
        - A ROSA pool can be upgraded after the cluster has changed its channel group.
        - A ROSA pool no longer shows the cluster's AWS tags as its own, and a replacement
          does not send them again.
        - A ``nodes-config.yaml`` may have ``apiVersion``, ``kind`` and ``metadata``,
          and cards with kernel names. The ports of a bond are checked. A loopback
          ``image_url`` for a remote BMC is refused.
        - A failed or overdue pool operation names its likely cause, and a wait names
          the PodDisruptionBudget that holds a node's drain.
        - A kubeconfig whose CA data has no root certificate, as ARO HCP may issue
          it, now works on every supported Python, as it does with ``oc``.
        - A lock on the DNS resource group no longer stops a destroy. The role assignment
          there stays, with a warning.
        - A monitoring config with tabs between words or a closing ``---`` is accepted.
        - A new ARO HCP pool that is ``Accepted`` has the state ``creating``, not
          ``updating``. After five minutes of that, ``nodepool_info`` fails it and
          a wait stops.
        - A new or upgraded HyperShift pool is no longer reported as failed while
          its first payload is made.
        - A pool can be created on ROSA after Red Hat has withdrawn the cluster's
          release. At every provider, a version that a new pool inherits gives a warning
          instead of a refusal, and the default version is one that is offered.
        - A pool replacement no longer loops on pods that tolerate the cordon, such
          as ``kas-connection-checker`` from OpenShift 4.22.
        - A refusal that a proxy in front of the Kubernetes API gives in plain text
          is shown.
        - A replacement drains once more just before it deletes the old pool, so a
          node or pod that came during the health gate is not lost.
        - A replacement gets through CloudNativePG databases, virtual machines that
          migrate, namespaces that are being deleted, a move of the only pool to another
          zone, and a cluster with one node.
        - A report no longer shows a drained pool or a booted server as ``absent``.
        - A report, a stored record or an input file of the wrong shape gets a plain
          message.
        - A request is sent again when the server hangs up during the TLS handshake,
          as happens while an API server restarts.
        - A server whose BMC does not show the one-time boot is powered off and on,
          so that an interrupted run is no longer taken for an install.
        - A survey's defaults no longer overwrite the inventory. The surveys ask for
          variables that begin with ``survey_``, and a blank answer means the inventory's
          value. Run ``aap/configure.yml`` again to get the new surveys.
        - After Ctrl-C, a module on a bastion with pipelining sends no further write.
          In a role, a bastion that cannot be reached fails the host with its cause
          in the report.
        - An approved plan compares each change whole. It no longer covers a deletion
          that takes more than it did, a creation with fewer settings, or the deletion
          of a replaced pool without its drain. It does cover the nodes that a relabelled
          pool has gained.
        - An audit has one finding for a cluster that it cannot enter. It warns of
          missing infra nodes only if the host declares them. It judges the ClusterOperators
          with ``operators_available`` instead of ``cluster_operators``.
        - An empty value in ``additional_operator_env_vars``, or a variable that has
          a flag, no longer installs on every run.
        - An image server that ``node_boot`` uses again keeps serving for ``serve_minutes``
          from then.
        - An incomplete reply from OCM gives a message that names the missing field.
        - An upgrade is no longer refused for a PodDisruptionBudget that CloudNativePG
          lifts, or that lacks only Pending pods.
        - Azure's reasons for refusing a role assignment are shown, and one for a
          new identity is retried.
        - Azure's refusals for a policy, a lock, a deny assignment, a wrong tenant
          and an unserved API version each get the right next step. ``ReferencedResourceNotProvisioned``
          is retried. A CA or client certificate file that cannot be used is named.
        - In check mode, the role ``nodepools`` fails for an unhealthy pool when it
          plans no change, as the real run would.
        - Kubeconfigs are read as ``oc`` reads them, with every release of the kubernetes
          package. The first file's context wins, ``proxy-url`` and ``as`` are heeded,
          and a credential plugin's failure is named. Install the requirements again
          for SOCKS proxies.
        - New ``external_dns_credentials`` restart external-dns, and the task waits
          for it.
        - On OCI, ``node_boot`` follows the replacement of the boot volume, starts
          an instance that was stopped, and accepts one that was launched from a boot
          volume.
        - Refusals and failed tasks of iLO, Prism Central and OCI show the service's
          reason and a remedy that fits. Waits show the service's progress, and Nutanix
          tasks and OCI imports are limited only by ``wait_timeout``.
        - The boot record and the certificate requests of a deleted node no longer
          make ``add_nodes`` wait for a host that is not coming.
        - The bundle withholds a value that comes from a lookup, or that it cannot
          show to be no secret.
        - The infra pools follow ``infra_nodes_pool.version``, and are not reported
          as unlisted. An IngressController may have ``matchExpressions`` that are
          ``In`` with one value.
        - The plan, the docs and the instructions for manual boots now say that an
          install erases the partition table of every local disk, whatever ``root_device_hints``
          says.
        - The platform's scratch volumes, ``emptyDir`` volumes in memory and volumes
          that a pod declares safe to evict no longer need ``allow_local_data``. Lost
          metrics give the one warning ``metrics_history``.
        - The replacement of a HyperShift pool keeps the fields for which there is
          no option.
        - The report of an interrupted run has the changes that the services had accepted.
        - The role ``kata`` creates its pool also when the role ``audit`` has run
          before it.
        - The short network settings (``ip``, ``dns``, ``bond``, ``vlan``) no longer
          turn IPv6 off on dual-stack and IPv6 clusters. An image that was built so
          is built again.
        - The wait for Kata's operator shows OLM's reason, and stops at ``BundleUnpackFailed``,
          a failed InstallPlan or an unknown channel. The next run creates the failed
          Subscription anew.
        - Under ``no_log``, ``audit`` fails for a cluster with findings, and ``production``
          makes its changes. The report shows the status of such a task, and none
          of its values.
        - Without a path in ``openshift_kubeconfig``, ``cluster_access_request_admin``
          keeps the credential in memory, and no longer fails.
        - '``boundary_info`` with ``provider`` accepts a degraded ``console`` on an
          ARO HCP cluster that has no external auth.'
        - '``cluster_kubeconfig`` requests a new credential when the stored one is
          for another address, as after a cluster was created again.'
        - '``cluster_kubeconfig`` with an ``aro_api_version`` that cannot issue a
          credential says so, instead of failing with an unexpected error.'
        - '``etcd_storage_size`` is written in canonical form (``8192Mi`` becomes
          ``8Gi``), without which the control plane never started.'
        - '``hosted_cluster`` no longer fails the check ``write_accepted`` when the
          operator updates the cluster''s status during the preflight.'
        - '``hosted_cluster`` no longer waits for ever at "upgrading" when the release
          is given by a tag, and no longer warns that a pool keeps its release when
          only the image''s name differs.'
        - '``hypershift_operator`` keeps the flags for webhooks, alerts, admin RBAC
          and ``--platform-monitoring=None``. Its ``flags`` now shows ``None``, and
          leaves out the real default ``OperatorOnly``.'
        - '``hypershift_operator`` works behind a cluster-wide proxy. It ignores ``HTTP_PROXY``,
          ``HTTPS_PROXY`` and ``NO_PROXY``, also in ``additional_operator_env_vars``.'
        - '``infra_nodes_state: absent`` no longer waits for a registry pod that only
          the removal of the infra nodes can free.'
        - '``infra_nodes`` creates pools only in zones that have untainted nodes.
          Infra pools that exist stay as they are.'
        - '``network_type: OpenShiftSDN``, which no supported release accepts, and
          an ``etcd_storage_size`` without a usable unit are refused as input.'
        - '``node_boot`` and ``node_join`` stop at a boot record that a later release
          wrote, as the other modules do at their records, instead of reading it as
          one of their own.'
        - '``node_boot`` sets the one-time boot on iDRAC10, uses the standard request
          on iDRAC9 6.x and 7.x, waits for a busy job queue, and no longer restarts
          a server whose job has failed.'
        - '``node_boot`` waits for a BMC that mounts or ejects with a delay, and no
          longer puts the image into every drive. If an image cannot be attached,
          it is ejected and its uploaded copy is deleted.'
        - '``node_boot`` waits up to 30 seconds for a start that an interrupted run
          has asked for, so that it does not start the machine twice or eject its
          image.'
        - '``node_image`` gives the installer''s reason for a failed build on OpenShift
          4.17, and no longer waits ten minutes after an error in the settings.'
        - '``node_image`` starts a build again when oc loses the build pod''s output
          ("unexpected end of JSON input").'
        - '``node_join`` approves a node''s later serving requests. A host has joined
          only when its certificate covers all the addresses of its Node.'
        - '``node_join`` approves the serving certificate of a DHCP host that also
          has a static card, or whose second address on a dual-stack cluster was not
          given.'
        - '``node_join`` waits until a node has settled in its MachineConfigPool,
          in the new stage ``machine_config``.'
        - '``nodepool_info`` no longer blames the quota for ARO HCP''s false alarm,
          nor Red Hat for VMs that Azure refused, and does not warn of the version
          of a pool without nodes.'
        - '``pods_fit`` expects KubeVirt''s labels on new nodes, leaves out Rook''s
          pinned helpers, only warns when an autoscaler or Karpenter may add a node,
          and is no longer ``deferred`` after a finished replacement.'
        - '``private_link_info`` finds an operator with a wrong secret, subscription
          or role, and an identity whose role is too weak.'
        - '``production`` chooses the canary and the batches once. Its time for a
          large fleet no longer grows with the square of the number of clusters.'
        - '``spot_max_price`` now works on ROSA HCP pools, also on those that rosa
          or Terraform made.'
      major_changes:
        - An approved plan is bound to each cluster's ID and to its waivers, and is
          refused once it has been edited. A plan of 0.1.0 still works, with the warning
          ``plan_scope``. Changing modules return ``scope``, and take ``approved_scope``.
        - Clusters on an ACM or multicluster engine hub are found by the inventory
          plugin, and reached through the hub. The new module ``hub_access`` makes
          their service account.
        - Every run ends with a summary of its changes, its verdict and what needs
          attention. A finding is printed once, and passing checks are only counted
          unless the run has ``-v``.
        - On Linux and a local connection, modules run in a fork of Ansible's worker
          process, which saves most of a task's CPU time. Set ``openshift_separate_python``
          to ``true`` to start a Python for each module.
        - The HTML report begins with the cluster's health, the changes and who has
          to act. Checks have titles and are grouped by subject. A plan also writes
          ``plan.html``, a form to sign.
        - The new module ``cluster_health_info`` checks the health and the upgrade
          readiness of any OpenShift 4 cluster, and every ``audit`` runs it.
        - The new module ``node_remove``, and the role and playbook ``remove_nodes``,
          remove a worker or replace it.
        - The new module ``oidc_issuer`` creates the OIDC issuer of a private cluster.
          The role ``private_cluster`` uses it when no issuer is given.
        - The new module and role ``cluster_upgrade``, and the playbook ``upgrade``,
          upgrade a cluster's control plane and then its pools. ``production`` does
          that too for a host that sets ``cluster_upgrade_version``.
        - The new module, role and playbook ``adopt`` write host variables for a cluster
          that exists.
        - The new modules ``aro_hcp_infra`` and ``aro_hcp_cluster``, and the playbooks
          ``aro_hcp_cluster`` and ``aro_hcp_cluster_destroy``, create an ARO HCP cluster
          in an empty subscription and remove it again. Install ``requirements-aro-hcp.txt``
          again, since it has more packages.
        - The new modules ``check`` and ``change`` record your own findings and changes.
          ``openshift_extra_checks`` and ``openshift_extra_steps`` name your roles,
          and the lookup ``kubeconfig`` gives their tasks the host's sign-in.
        - The new modules ``node_drain`` and ``node_drain_info``, and the role and
          playbook ``maintain_nodes``, drain single nodes and put them back in service.
        - '``cluster_kubeconfig`` works for ROSA, has ``state``, and can keep a credential
          off the disk. The new playbook ``cluster_access`` sets access up and removes
          it.'
      minor_changes:
        - A ``boot`` change of ``node_boot`` has the keys ``erases`` and ``disks``.
          The new check ``disks_erased`` warns when a machine has several disks or
          when they are unknown, as for a host that is booted by hand; the verdict
          is then ``warn``. Plans of 0.1.0 still approve the same boot. A new plan
          stops covering a machine whose disks have changed.
        - A blocked drain gives the words of the admission webhook that refuses. The
          plan warns of application pods that tolerate the cordon (``cordon_tolerated``).
        - A member of ``dedicated-admins`` is told that a change needs ``cluster-admins``.
        - A monitoring config may hold 200,000 values, as other YAML input may.
        - A wait on ROSA shows the upgrade policy's state. It ends early if the policy
          fails, if the cluster stops, or if EC2 refuses the instances for a fifth
          of ``wait_timeout``.
        - Each ``_info`` module has the option ``fail_on``. ``verdict`` has ``module``,
          ``except_checks`` and ``msg``, and ``nodepool_set`` has ``planned_changes``.
        - 'Each runbook has a requirements file of its own: ``requirements-aro-hcp.txt``,
          ``requirements-rosa.txt``, ``requirements-private-cluster.txt`` and ``requirements-add-nodes.txt``.
          ``requirements.txt`` still has the packages of all four. The error for a
          missing library names the file to install.'
        - Each runbook has a tag, for ``--tags`` and ``--skip-tags``. Runbooks that
          a host does not declare run no task in ``audit`` and ``production``.
        - Large lists, such as a cluster's pods, are fetched from the Kubernetes API
          compressed with gzip.
        - ROSA's version gates show their warning. A gate that is only about STS is
          agreed to without ``agree_to_version_gates``, as rosa does.
        - Runs that change one cluster's pools take turns through a Lease. Apply ``examples/rbac/cluster.yml``
          again, or ``lease_rights`` warns.
        - The bundle carries your own playbooks, roles, collections and variables,
          and lists what it withheld in ``WITHHELD.md``.
        - The default of ``wait_timeout``, and of each role's variable for it, is
          4200 seconds. So a task outlasts the hour after which ARO HCP gives up,
          and can show the service's message.
        - 'The inventory plugin takes ``subscription_id: all``. It sets ``openshift_context_server``,
          which chooses a kubeconfig''s context by the cluster''s address.'
        - The new module ``audit_info`` takes every look at one cluster with one sign-in,
          and ``audit`` uses it. The report has the same steps as before.
        - 'The new module ``hypershift_operator_identity`` (in roles: ``private_link_create_identity``)
          gives the HyperShift operator a managed identity.'
        - The new module ``infra_nodepools`` gives a cluster an infra pool in each
          zone, and the role ``infra_nodes`` uses it. ``report`` has the option ``set_stats``.
        - The plan for a cluster that does not exist yet includes its node pools and
          Kata, so one approval covers the run.
        - The plan of ``hypershift_operator`` shows a change of the CRDs' release
          as ``crds``.
        - The plan of a private cluster that does not exist yet shows the steps inside
          it as ``deferred``.
        - 'The playbooks ``nodepools`` and ``aro_hcp_lab`` run the role ``kata`` for
          a host that sets ``kata_state: present``, as ``production`` does.'
        - The preflight stops two new clusters of one run whose names or address ranges
          would clash. The check is ``clusters_apart``.
        - The waits for a hosted cluster and its pools show the operator's and Azure's
          own reason. They stop early, with the code ``operation_failed``, when waiting
          cannot help.
        - The waits for the operator and for Private Link show the cause. They stop
          with the code ``operation_failed``, not ``timeout``, where waiting cannot
          help.
        - There are the variables ``openshift_cluster_id``, ``openshift_require_plan``,
          ``openshift_deadline``, ``openshift_plan_valid_hours``, ``openshift_change_ticket``
          and ``audit_drift_fails``. The report has the user, the ticket, the collection's
          version, the plan's digest, and what each host declares.
        - With ``-vvv``, or with ``RUNBOOK_TRACE=FILE`` in the environment, each request
          to a service gives one line of trace.
        - With ``cluster_access_request_admin``, ``audit`` and ``production --check``
          have the credential issued.
        - '``aap/`` has an inventory source for each provider, a nightly audit, and
          a ``requirements.yml``. Each job template gets only the credentials that
          it needs, and the rollout''s report is also written after a failure.'
        - '``allow_local_data_namespaces`` and ``allow_unmanaged_pods_namespaces``
          (in the role, with the prefix ``nodepool_replace_``) accept a loss only
          in the namespaces that they name.'
        - '``audit_target_version`` reports what would stop an upgrade, and ``audit_baseline``
          what is new and what is fixed.'
        - '``cluster_info`` returns ``unmet_requirements``, ``integration_subnet``
          and ``max_nodes_total`` for ARO HCP, and ``cluster_state`` shows unmet requirements.'
        - '``examples/rbac`` has the new ClusterRoles ``runbook-upgrade`` and ``runbook-management-upgrade``.'
        - '``hosted_cluster`` takes ``release_image`` in ``initial``, for a cluster
          that is upgraded by other means afterwards.'
        - '``hypershift_operator`` has the options ``cloud_environment``, ``authority_host``,
          ``disable_instance_discovery`` and ``azure_ca_cert``, for trying the operator''s
          credentials.'
        - '``infra_placement`` has the warnings ``infra_zones`` and ``registry_spread``.'
        - '``node_image`` shows why its build pod cannot start, and warns (``addresses_declared``)
          before the build.'
        - '``node_image``, ``node_boot`` and ``node_join`` take ``only_hosts`` (in
          roles: ``add_nodes_only_hosts``).'
        - '``node_join`` stops waiting for a host whose install has failed, or whose
          request it can never approve. The failure''s code is then ``join_failed``,
          not ``timeout``.'
        - '``nodepool_set`` takes ``drain_only`` (in roles: ``nodepool_replace_drain_only``),
          for pools that another tool owns.'
        - '``openshift_limit`` limits a run to some clusters. Unlike AAP''s own limit,
          it works in a job with slices.'
        - '``private_access_create_peering`` peers a private cluster''s VNet, ``private_cluster_encryption_key_id``
          encrypts etcd with a Key Vault key, and ``private_cluster_remove_nat_subnet``
          removes the NAT subnet with the last cluster.'
        - '``production_audit_unchanged: false`` leaves out the audit of the clusters
          that have nothing to change.'
        - '``sandboxed_containers`` has the option ``pull_secret``, and the roles
          have ``kata_pull_secret``. It is merged into ``kube-system/additional-pull-secret``;
          entries of others stay. Apply ``examples/rbac/cluster.yml`` again: ``runbook-change``
          needs rights on pull secrets.'
      release_summary: This release adds health audits, cluster upgrades, work on
        single nodes, new ARO HCP clusters and your own runbooks. Playbooks, variables
        and stored files of 0.1.0 keep working, but new guards stop some runs that
        could do harm. Each is listed under "Runs That Now Stop", with the way to
        override it. To upgrade, install ``requirements.txt`` again, apply the roles
        in ``examples/rbac`` again, run ``aap/configure.yml`` again if you use AAP,
        and make a first run with ``--check``.
      security_fixes:
        - A bundle has only the variables that the roles read, and none whose value
          comes from a vault. Check the ``inventory.yml`` of earlier bundles for your
          own ``openshift_*`` secrets.
    fragments:
      - release.yml
    modules:
      - description: Write host variables that describe a cluster as it is
        name: adopt
        namespace: ''
      - description: Create, change or delete an ARO HCP cluster
        name: aro_hcp_cluster
        namespace: ''
      - description: Create or delete the network, the key vault and the identities
          of an ARO HCP cluster
        name: aro_hcp_infra
        namespace: ''
      - description: Take every read\-only look that applies to one cluster
        name: audit_info
        namespace: ''
      - description: Declare a change that your own tasks will make
        name: change
        namespace: ''
      - description: Record a finding of your own
        name: check
        namespace: ''
      - description: Check the health of an OpenShift cluster, and whether it is ready
          for an upgrade
        name: cluster_health_info
        namespace: ''
      - description: Upgrade an OpenShift cluster's control plane, and then its pools
        name: cluster_upgrade
        namespace: ''
      - description: Give a cluster on an ACM hub a service account for this collection
        name: hub_access
        namespace: ''
      - description: Create or delete the managed identity of the HyperShift operator
        name: hypershift_operator_identity
        namespace: ''
      - description: Give a cluster a pool of infra nodes in each zone
        name: infra_nodepools
        namespace: ''
      - description: Cordon, drain or uncordon nodes of any OpenShift cluster
        name: node_drain
        namespace: ''
      - description: Show which nodes are cordoned, and the batches in which a maintenance
          takes them
        name: node_drain_info
        namespace: ''
      - description: Remove workers from a cluster, or have their pool replace them
        name: node_remove
        namespace: ''
      - description: Create or delete the OIDC issuer of private hosted clusters
        name: oidc_issuer
        namespace: ''
      - description: Decide which clusters of a fleet change, in which order, and
          when to stop
        name: rollout
        namespace: ''
    plugins:
      lookup:
        - description: List the roles of the runbooks that a host declares
          name: declared
          namespace: null
        - description: Find the roles of your own that a host names
          name: extra_roles
          namespace: null
        - description: Give the host's sign\-in to oc and to kubernetes.core
          name: kubeconfig
          namespace: null
        - description: List the modes in which a role takes its steps
          name: modes
          namespace: null
        - description: List the answers of an AAP survey that are not blank
          name: survey
          namespace: null
        - description: List the runbooks' tags, for tasks that every runbook needs
          name: tags
          namespace: null
    release_date: '2026-12-31'
