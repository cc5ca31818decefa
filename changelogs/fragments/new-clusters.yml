---
minor_changes:
  - >-
    The new modules ``aro_hcp_infra`` and ``aro_hcp_cluster``, and the playbooks ``aro_hcp_cluster`` and
    ``aro_hcp_cluster_destroy``, create an ARO HCP cluster in an empty subscription and remove it again. Install
    ``requirements-aro-hcp.txt`` again, since it has more packages.
  - >-
    The plan for a cluster that does not exist yet includes its node pools and Kata, so one approval covers the run.
  - >-
    The new module ``oidc_issuer`` creates the OIDC issuer of a private cluster. The role ``private_cluster`` uses it
    when no issuer is given.
  - >-
    The new module ``hypershift_operator_identity`` (in roles: ``private_link_create_identity``) gives the HyperShift
    operator a managed identity.
  - >-
    ``private_access_create_peering`` peers a private cluster's VNet, ``private_cluster_encryption_key_id`` encrypts
    etcd with a Key Vault key, and ``private_cluster_remove_nat_subnet`` removes the NAT subnet with the last cluster.
  - >-
    The preflight stops two new clusters of one run whose names or address ranges would clash. The check is
    ``clusters_apart``.
bugfixes:
  - >-
    ``cluster_kubeconfig`` requests a new credential when the stored one is for another address, as after a cluster was
    created again.
