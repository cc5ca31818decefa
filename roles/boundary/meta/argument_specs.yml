---
argument_specs:
  main:
    short_description: Prove that the control plane runs outside the cluster
    description:
      - Fails unless the cluster itself states that its control plane is external.
    options:
      boundary_fail_on:
        description: The status of a check from which on the host fails. Defaults to C(openshift_fail_on), or C(unknown).
        type: str
        choices: [warn, unknown, fail, never]
