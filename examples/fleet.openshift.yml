---
plugin: runbook.openshift.clusters
sources:
  - provider: aro_hcp
  - provider: rosa
  - provider: hypershift
    management_kubeconfig: ~/.kube/management
    port_forward: true
filters:
  - openshift_info.state != 'deleting'
compose:
  # One kubeconfig, with a context named after each managed cluster.
  openshift_context: openshift_info.name if openshift_provider != 'hypershift' else ''
keyed_groups:
  - {key: openshift_info.region, prefix: region}
