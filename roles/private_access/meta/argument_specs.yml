---
argument_specs:
  main:
    short_description: Reach a private hosted cluster
    description:
      - Links peered VNets to the cluster's DNS zones, writes its admin kubeconfig, and lists its nodes through the
        management cluster.
    options: &options
      private_access_peer_vnets:
        description: The resource IDs of VNets that are to resolve the cluster's names.
        type: list
        elements: str
        default: []
      private_access_create_peering:
        description: Whether to peer those VNets with the cluster's too. Without C(private_cluster_vnet_cidr), a new
          cluster's VNet then gets a range that fits beside them and their other peers.
        type: bool
        default: false
      private_access_kubeconfig:
        description: Where to write the admin kubeconfig. C(<cluster>-kubeconfig) unless set.
        type: path
      private_access_port_forward:
        description: Whether the nodes are listed through a tunnel, and the file names C(localhost). Switch it off on
          a machine in a peered VNet.
        type: bool
        default: true
      private_access_fail_on:
        description: The status of a check from which on the host fails. Defaults to C(openshift_fail_on), or
          C(unknown).
        type: str
        choices: [warn, unknown, fail, never]
      private_access_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      private_access_wait_timeout:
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
