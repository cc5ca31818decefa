---
argument_specs:
  main:
    short_description: Run Kata Containers on node pools
    description:
      - Marks the pools, installs the sandboxed containers operator for their nodes alone, starts a test pod on each
        node, and then taints it. It is for the pools with C(kata) in O(openshift_nodepools), and those in
        O(kata_pools).
    options: &options
      openshift_nodepools:
        description: The declared pools, each with the options of M(runbook.openshift.nodepool).
        type: list
        elements: dict
      kata_pools:
        description: More pools, which have to exist.
        type: list
        elements: str
        default: []
      kata_state:
        description: With V(absent) it removes Kata, and its label and taint from O(kata_pools).
        type: str
        choices: [present, absent]
        default: present
      kata_isolate:
        description: Whether the nodes get the taint C(kata=true:NoSchedule).
        type: bool
        default: true
      kata_channel:
        description: The channel of a new Subscription.
        type: str
        default: stable
      kata_catalog_source:
        description: The CatalogSource of a new Subscription.
        type: str
        default: redhat-operators
      kata_pull_secret:
        description: Your Red Hat pull secret, as a file or its content. A new ARO HCP cluster needs it. It is merged
          into the Secret C(kube-system/additional-pull-secret).
        type: raw
      kata_probe_image:
        description: The test pod's image. Defaults to that of Kata's installer.
        type: str
      kata_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      kata_wait_timeout:
        description: The seconds to wait for the install.
        type: int
        default: 4200
  steps:
    short_description: Take the changing steps alone
    description:
      - The role C(declared_state) includes this, once to plan and once to apply.
    options: *options
