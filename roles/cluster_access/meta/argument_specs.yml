---
argument_specs:
  main:
    short_description: Find the cluster at its provider, and get access to it if asked to
    description:
      - Shows the cluster at its provider. If asked to, it gets an admin kubeconfig, and creates the user or the
        service account that this needs.
    options: &options
      cluster_access_request_admin:
        description: Whether to have an admin credential issued. It goes into the file that C(openshift_kubeconfig)
          names, when that has none that still works. Without that variable it is kept in memory for this run. The
          playbooks C(audit), C(adopt) and C(production) do this in check mode too.
        type: bool
        default: false
      cluster_access_create_user:
        description: Whether to create our own user on a ROSA cluster, or a ManagedServiceAccount for a cluster on a
          hub. It also asks for the credential. A run with C(--check) creates neither.
        type: bool
        default: false
      cluster_access_state:
        description: V(absent) removes that user or account, and the kubeconfig file if this role wrote it.
        type: str
        choices: [present, absent]
        default: present
      cluster_access_user_group:
        description: The group of our own user on ROSA.
        type: str
        choices: [cluster-admins, dedicated-admins]
        default: cluster-admins
      cluster_access_username:
        description: On ROSA, an existing user to sign in as.
        type: str
      cluster_access_password:
        description: That user's password, or the one that our own user is to have.
        type: str
        no_log: true
      cluster_access_hub_roles:
        description: The ClusterRoles of C(examples/rbac/cluster.yml) that a ManagedServiceAccount gets.
        type: list
        elements: str
        choices: [runbook-audit, runbook-alerts, runbook-change]
        default: [runbook-audit, runbook-alerts]
  access:
    short_description: Get or remove the access, also for a cluster that has no provider
    description:
      - Does the same without first showing the cluster at its provider.
    options: *options
