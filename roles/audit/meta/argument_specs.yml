---
argument_specs:
  main:
    short_description: Run every read-only check on a cluster, and compare it with what is declared
    description:
      - Looks at the cluster's health, its pools and nodes, the control-plane boundary, the placement of the
        platform's workloads and the private path, as far as each applies.
        Then it plans what the host declares, and reports any
        change as the warning C(drift). One thing that cannot be read does not stop the rest.
    options:
      audit_fail_on:
        description: The status of a finding from which on the host fails. Defaults to C(openshift_fail_on), or
          C(unknown).
        type: str
        choices: [warn, unknown, fail, never]
      openshift_extra_checks:
        description: The names or the paths of your own roles that record findings with M(runbook.openshift.check). They
          run in check mode.
        type: list
        elements: str
      audit_drift:
        description: Whether to compare with the declared state.
        type: bool
        default: true
      audit_drift_fails:
        description: Whether drift has the status C(fail) instead of C(warn), so that it alone fails the host.
        type: bool
        default: false
      audit_health:
        description: Whether to run the checks of M(runbook.openshift.cluster_health_info).
        type: bool
        default: true
      audit_target_version:
        description: Also report what would stop an upgrade to this release, minor version or V(latest_patch).
        type: raw
      audit_alerts:
        description: How to reach the alerts, as in M(runbook.openshift.cluster_health_info).
        type: str
        choices: [auto, route, port_forward, skip]
        default: auto
      audit_end_of_life:
        description: The last day of support for each minor version for which your subscription has its own date.
        type: dict
        default: {}
      audit_rotated_certificates:
        description: Whether to check the certificates that OpenShift renews by itself. That needs the right to list
          Secrets.
        type: bool
        default: false
      audit_accepted:
        description: Findings that are shown but fail nothing. Each has the id of its C(check), a C(reason), the last
          day as C(until), and optionally the C(objects) for which it holds.
        type: list
        elements: dict
        default: []
      audit_baseline:
        description: For the playbook, the C(report.json) of an earlier audit. The report then shows what is new and
          what is fixed. It may be the file that this run writes over.
        type: str
