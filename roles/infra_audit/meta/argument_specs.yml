---
argument_specs:
  main:
    short_description: Audit the infra nodes and the platform's placement
    description:
      - Only reads, and works on any OpenShift cluster. The report draws the placement, and compares the clusters.
    options:
      infra_audit_node_selector:
        description: The infra nodes' labels. Defaults to C(infra_nodes_node_selector), or the infra label.
        type: dict
      infra_audit_taints:
        description: The taints to judge by. Defaults to the infra nodes' own.
        type: list
        elements: dict
      infra_audit_fail_on:
        description: The status of a check from which on the host fails. Defaults to C(openshift_fail_on), or C(unknown).
        type: str
        choices: [warn, unknown, fail, never]
