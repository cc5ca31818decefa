---
plugin: runbook.openshift.clusters
sources:
  - provider: rosa
filters:
  - openshift_info.state != 'deleting'
