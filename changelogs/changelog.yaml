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
