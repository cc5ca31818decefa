---
plugin: runbook.openshift.clusters
sources:
  # The credential sets RUNBOOK_HUB_KUBECONFIG.
  - hub_kubeconfig: null
filters:
  - openshift_info.state != 'deleting'
