---
plugin: runbook.openshift.clusters
sources:
  # The credential sets RUNBOOK_MANAGEMENT_KUBECONFIG.
  - provider: hypershift
    port_forward: true
filters:
  - openshift_info.state != 'deleting'
