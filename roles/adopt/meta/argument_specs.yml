---
argument_specs:
  main:
    short_description: Write host variables that describe each cluster as it is
    description:
      - Writes the cluster's ID, its node pools and its infra placement into C(host_vars). It changes nothing on the
        cluster, and never writes over a file.
    options:
      adopt_dir:
        description: The inventory folder. A relative one is from where C(ansible-playbook) was started.
        type: path
        required: true
      adopt_without_access:
        description: Whether to write the pools of a cluster whose API cannot be reached. Its infra placement is then
          left out.
        type: bool
        default: false
