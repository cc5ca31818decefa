---
argument_specs:
  main:
    short_description: Create a private hosted cluster on Azure, or destroy it
    description:
      - Checks every step, then makes the OIDC issuer, the identities, the infrastructure and the cluster, and follows it
        until its nodes are there. The role C(private_link) comes first.
      - The task file C(destroy) removes it all, if C(private_cluster_confirm_destroy) is the cluster's name.
    options: &options
      private_cluster_base_domain:
        description: The name of a public DNS zone in the subscription. The playbook changes only hosts that set this.
        type: str
        required: true
      private_cluster_release_image:
        description: The OpenShift release, 4.22 or later. A later one upgrades the control plane of a cluster that
          exists, and an earlier one stops the run. With C(cluster_upgrade_version), it is only for a new cluster.
        type: str
        required: true
      private_cluster_pull_secret:
        description: The pull secret's file, or its content. A new cluster needs it.
        type: raw
      private_cluster_oidc_issuer_url:
        description: An OIDC issuer that already publishes its keys. Unless this is set, the role creates an issuer for
          the cluster, and a destroy removes that.
        type: str
      private_cluster_signing_key:
        description: The issuer's private key, as a file or its content. It is C(<cluster>-signing-key.pem) unless set.
          For an issuer that the role creates, a missing file gets a new key.
        type: str
      private_cluster_issuer:
        description: More options of M(runbook.openshift.oidc_issuer), such as C(name).
        type: dict
        default: {}
      private_cluster_encryption_key_id:
        description: A Key Vault key that is to encrypt etcd, as its address with its version. It needs release 4.23 or
          later.
        type: str
      private_cluster_external_dns_domain:
        description: The domain of the API and the login, as in C(hcp.<base domain>).
        type: str
      private_cluster_endpoint_access:
        description: C(Private), C(PublicAndPrivate) or C(Public). Unless set, a new cluster is C(Private) and one
          that exists stays as it is.
        type: str
      private_cluster_replicas:
        description: The nodes in each pool. Unless set, a new cluster gets 2 and one that exists is not scaled.
        type: int
      private_cluster_location:
        description: The Azure region. Defaults to the management cluster's, as C(private_link) found it.
        type: str
      private_cluster_nat_subnet_id:
        description: The NAT subnet. Defaults to that of C(private_link).
        type: str
      private_cluster_infra_id:
        description: What the Azure resources are named after. Defaults to the cluster's name. To adopt a cluster,
          give the one that it has.
        type: str
      private_cluster_vnet_cidr:
        description: The range of the cluster's VNet. C(10.0.0.0/16) unless set. Peered VNets must not overlap it,
          and the nodes' subnet must lie outside the ranges of pods and services.
        type: str
      private_cluster_iam:
        description: More options of M(runbook.openshift.hosted_cluster_iam), such as C(output_file).
        type: dict
        default: {}
      private_cluster_infra:
        description: More options of M(runbook.openshift.hosted_cluster_infra), such as C(vnet_id) or
          C(resource_group_tags).
        type: dict
        default: {}
      private_cluster_options:
        description: More options of M(runbook.openshift.hosted_cluster), such as C(instance_type) or
          C(availability_zones).
        type: dict
        default: {}
      private_cluster_confirm_destroy:
        description: The cluster's name, repeated. Without it nothing is destroyed.
        type: str
      private_cluster_delete_resource_groups:
        description: Resource groups of the cluster that a destroy is to delete although they lack our tag, as those
          of the C(hypershift) program do.
        type: list
        elements: str
        default: []
      private_cluster_remove_nat_subnet:
        description: Whether a destroy also removes the NAT subnet, if C(private_link) made it and no other cluster uses
          it.
        type: bool
        default: false
      private_cluster_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      private_cluster_wait_timeout:
        description: The seconds that each step may wait.
        type: int
        default: 4200
  rehearse:
    short_description: Check every step, and change nothing
    description:
      - Takes every step in check mode, and stops at all that would stop a real run.
    options: *options
  steps:
    short_description: Take the changing steps alone
    description:
      - The role C(declared_state) includes this, once to plan and once to apply.
    options: *options
