---
argument_specs:
  main:
    short_description: Prepare a HyperShift management cluster for private clusters on Azure
    description:
      - Makes the NAT subnet, and installs the operator for private clusters. Hosts that share a management cluster
        take turns, and should state the same.
    options: &options
      private_link_subnet:
        description: Options of M(runbook.openshift.private_link), such as C(address_prefix) or C(grow_address_space).
        type: dict
        default: {}
      private_link_operator:
        description: Options of M(runbook.openshift.hypershift_operator). Unless it already serves private clusters,
          or C(private_link_create_identity) is set, this must say how it signs in, as by C(azure_private_creds).
        type: dict
        default: {}
      private_link_create_identity:
        description: Whether to create a managed identity for the operator, so that it needs no client secret. The
          management cluster must use Microsoft Entra Workload ID.
        type: bool
        default: false
      private_link_identity:
        description: Options of M(runbook.openshift.hypershift_operator_identity), such as C(resource_group_name).
        type: dict
        default: {}
      private_link_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      private_link_wait_timeout:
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
