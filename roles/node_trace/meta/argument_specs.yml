---
argument_specs:
  main:
    short_description: Trace each node to its pool and its cloud VM
    description:
      - Lists each node with its pool and its cloud VM, and checks that they agree.
    options:
      node_trace_fail_on:
        description: The status of a check from which on the host fails. Defaults to C(openshift_fail_on), or C(unknown).
        type: str
        choices: [warn, unknown, fail, never]
