---
plugin: runbook.openshift.clusters
sources:
  - provider: aro_hcp
    subscription_id: all
  - provider: rosa
  - provider: hypershift
    management_kubeconfig: ~/.kube/management
    port_forward: true
  - hub_kubeconfig: ~/.kube/hub
filters:
  - openshift_info.state != 'deleting'
keyed_groups:
  - {key: openshift_info.region, prefix: region}
