---
minor_changes:
  - >-
    The waits for the operator and for Private Link show the cause. They stop with the code ``operation_failed``,
    not ``timeout``, where waiting cannot help.
  - >-
    ``hypershift_operator`` has the options ``cloud_environment``, ``authority_host``, ``disable_instance_discovery``
    and ``azure_ca_cert``, for trying the operator's credentials.
  - >-
    The plan of ``hypershift_operator`` shows a change of the CRDs' release as ``crds``.
  - >-
    New guard. ``hypershift_operator`` stops when the program's release is not that of the operator's image, or
    cannot be shown to be, and on a first install without ``hypershift_image`` (``operator_image``). To override
    a check, put its id in ``skip_checks``.
  - >-
    New guard. ``hypershift_operator`` stops when new credentials name another subscription or cloud than the management
    cluster's (``operator_subscription``), cannot sign in, or are a managed identity on a cluster without workload
    identity (``operator_sign_in``), or lack rights (``operator_rights``). For credentials that are already installed,
    or when Azure cannot be reached, it only warns. To override a check, put its id in ``skip_checks``.
  - >-
    New guard. ``hypershift_operator`` stops when the settings or credentials of external-dns are incomplete (``external_dns_settings``).
    To override a check, put its id in ``skip_checks``.
  - >-
    New guard. ``operator_settings`` now also stops for an operator with 0 or more than 2 replicas, for unknown
    settings of an external-dns that is to change, and after an install that did not set what the task states. To
    override a check, put its id in ``skip_checks``.
  - >-
    New guard. ``private_link_peer`` stops when either VNet is already peered with a range that overlaps the other
    (``peer_range``). To override a check, put its id in ``skip_checks``.
  - >-
    New guard. Destroying a hosted cluster, its infrastructure or its identities stops before the first deletion
    when a resource lock forbids one or locks cannot be read (``not_locked``), or when something else uses the cluster's
    subnet or network security group (``network_unused``). To override a check, put its id in ``skip_checks``.
bugfixes:
  - >-
    New ``external_dns_credentials`` restart external-dns, and the task waits for it.
  - >-
    ``hypershift_operator`` works behind a cluster-wide proxy. It ignores ``HTTP_PROXY``, ``HTTPS_PROXY`` and ``NO_PROXY``,
    also in ``additional_operator_env_vars``.
  - >-
    ``hypershift_operator`` keeps the flags for webhooks, alerts, admin RBAC and ``--platform-monitoring=None``.
    Its ``flags`` now shows ``None``, and leaves out the real default ``OperatorOnly``.
  - >-
    An empty value in ``additional_operator_env_vars``, or a variable that has a flag, no longer installs on every
    run.
  - >-
    ``private_link_info`` finds an operator with a wrong secret, subscription or role, and an identity whose role
    is too weak.
  - >-
    Azure's reasons for refusing a role assignment are shown, and one for a new identity is retried.
  - >-
    A lock on the DNS resource group no longer stops a destroy. The role assignment there stays, with a warning.
