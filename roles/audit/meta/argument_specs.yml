---
argument_specs:
  main:
    short_description: Run every read-only check on a cluster, and compare it with what is declared
    description:
      - Looks at the cluster, its pools and nodes, the control-plane boundary, the placement of the platform's
        workloads and the private path, as far as each applies. Then it plans what the host declares, and reports any
        change as the warning C(drift). One thing that cannot be read does not stop the rest.
    options:
      audit_fail_on:
        description: The status of a finding from which on the host fails. Defaults to C(openshift_fail_on), or
          C(unknown).
        type: str
        choices: [warn, unknown, fail, never]
      audit_drift:
        description: Whether to compare with the declared state.
        type: bool
        default: true
      audit_drift_fails:
        description: Whether drift has the status C(fail) instead of C(warn), so that it alone fails the host.
        type: bool
        default: false
