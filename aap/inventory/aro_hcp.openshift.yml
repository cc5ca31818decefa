---
plugin: runbook.openshift.clusters
sources:
  - provider: aro_hcp
    subscription_id: all
filters:
  - openshift_info.state != 'deleting'
