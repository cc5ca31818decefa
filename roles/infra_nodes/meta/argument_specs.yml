---
argument_specs:
  main:
    short_description: Give a cluster dedicated infra nodes, and move the platform's workloads there
    description:
      - Checks the move, creates a labelled and tainted pool in each zone, waits for the nodes, moves the workloads,
        and waits until they run there. On ROSA Classic it changes nothing.
    options: &options
      infra_nodes_state:
        description: C(absent) moves the workloads back, and then deletes the pools that this role created.
          The playbook changes only hosts that set this variable, and labs.
        type: str
        choices: [present, absent]
        default: present
      infra_nodes_create_pools:
        description: Whether to create and delete pools. Switch it off to use infra nodes that you manage, on any
          OpenShift cluster.
        type: bool
        default: true
      infra_nodes_zones:
        description: The zones that get a pool. Defaults to those that have untainted nodes, or an infra pool.
        type: list
        elements: str
        default: []
      infra_nodes_pool:
        description: Options of M(runbook.openshift.nodepool) for each pool, such as C(instance_type) or C(replicas).
          A new pool has one C(m5.xlarge) node, or two if there is only one zone.
        type: dict
        default: {}
      infra_nodes_components:
        description: What to move.
        type: list
        elements: str
        default: [monitoring, user_workload_monitoring, ingress, registry, dns]
      infra_nodes_ingress_controllers:
        description: The IngressControllers to move. Defaults to C(default).
        type: list
        elements: str
      infra_nodes_node_selector:
        description: The labels of the nodes to move to. Defaults to the infra label.
        type: dict
      infra_nodes_tolerations:
        description: The tolerations to add. By default they fit the nodes' taints.
        type: list
        elements: dict
      infra_nodes_rollback_on_timeout:
        description: Whether a move that does not finish in time is taken back. The pools stay.
        type: bool
        default: false
      infra_nodes_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      infra_nodes_wait_timeout:
        description: The seconds to wait for the pools, and again for the move.
        type: int
        default: 4200
  present:
    short_description: Take the steps that add infra nodes
    description:
      - The role C(declared_state) includes this, once to plan and once to apply.
    options: *options
  absent:
    short_description: Take the steps that remove infra nodes
    description:
      - The role C(declared_state) includes this, once to plan and once to apply.
    options: *options
