---
# For each cluster. An auditor needs the first role. Whoever drains nodes, or changes pools,
# infra nodes or Kata, also needs runbook-change. An upgrade needs runbook-upgrade beside the first.
#   oc apply -f cluster.yml
#   oc adm policy add-cluster-role-to-user runbook-audit NAME
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: runbook-audit
rules:
  - apiGroups: [""]
    resources: [nodes, pods, namespaces, events, persistentvolumes, persistentvolumeclaims]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames:
      - cluster-monitoring-config
      - user-workload-monitoring-config
      - osc-feature-gates
      - runbook-openshift-nodepools
      - runbook-openshift-nodes
      - runbook-openshift-upgrade
      - admin-acks
      - admin-gates
      - default-ingress-cert
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [get, list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [config.openshift.io]
    resources: [infrastructures, clusterversions, clusteroperators]
    verbs: [get, list, watch]
  - apiGroups: [operator.openshift.io, imageregistry.operator.openshift.io]
    resources: [ingresscontrollers, dnses, configs]
    verbs: [get, list, watch]
  - apiGroups: [operators.coreos.com, kataconfiguration.openshift.io, node.k8s.io]
    resources: [subscriptions, operatorgroups, clusterserviceversions, catalogsources, kataconfigs, runtimeclasses]
    verbs: [get, list]
  # The health checks.
  - apiGroups: [""]
    resources: [services]
    verbs: [get]
  - apiGroups: [config.openshift.io, operator.openshift.io]
    resources: [authentications, featuregates, networks, etcds, imagedigestmirrorsets, imagecontentsourcepolicies]
    verbs: [get, list]
  - apiGroups: [machineconfiguration.openshift.io, machine.openshift.io]
    resources: [machineconfigpools, machines, machinesets]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    verbs: [list]
  - apiGroups: [apiextensions.k8s.io, apiregistration.k8s.io, apiserver.openshift.io]
    resources: [customresourcedefinitions, apiservices, apirequestcounts]
    verbs: [list]
  - apiGroups: [certificates.k8s.io, discovery.k8s.io]
    resources: [certificatesigningrequests, endpointslices]
    verbs: [list]
  # The alerts, for a user who signs in with a token.
  - apiGroups: [route.openshift.io]
    resources: [routes]
    resourceNames: [thanos-querier]
    verbs: [get]
  - apiGroups: [monitoring.coreos.com]
    resources: [prometheuses/api]
    resourceNames: [k8s]
    verbs: [get]
---
# The alerts, for a user who has a client certificate, or comes through a tunnel or a hub. This is more than reading:
# it opens every port of the pods in a namespace. So bind it in that one namespace only.
#   oc create rolebinding runbook-alerts -n openshift-monitoring --clusterrole runbook-alerts --user NAME
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: runbook-alerts
  annotations:
    runbook.openshift/bind-in: openshift-monitoring
rules:
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: runbook-change
rules:
  # Pools: labels, taints, cordons and drains.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/eviction, configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames:
      - cluster-monitoring-config
      - user-workload-monitoring-config
      - osc-feature-gates
      - runbook-openshift-nodepools
      - runbook-openshift-nodes
    verbs: [patch, delete]
  # The Lease by which two runs take turns.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [runbook-openshift-nodepools]
    verbs: [get, patch, delete]
  # Infra nodes.
  - apiGroups: [operator.openshift.io, imageregistry.operator.openshift.io]
    resources: [ingresscontrollers, dnses, configs]
    verbs: [patch]
  # Kata. Leave these out if you do not run it: the right to install an operator comes close to cluster-admin.
  - apiGroups: [""]
    resources: [namespaces, pods]
    verbs: [create, delete]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [additional-pull-secret, global-pull-secret, pull-secret]
    verbs: [get]
  # Only with kata_pull_secret. RBAC cannot limit `create` to one name.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [additional-pull-secret]
    verbs: [patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [operators.coreos.com, kataconfiguration.openshift.io, node.k8s.io]
    resources: [subscriptions, operatorgroups, clusterserviceversions, kataconfigs, runtimeclasses]
    verbs: [create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: runbook-upgrade
rules:
  # The record of the step that runs, and the administrator's acknowledgements.
  - apiGroups: ["", coordination.k8s.io]
    resources: [configmaps, leases]
    verbs: [create]
  - apiGroups: ["", coordination.k8s.io]
    resources: [configmaps, leases]
    resourceNames: [runbook-openshift-nodepools, runbook-openshift-upgrade]
    verbs: [get, patch, delete]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [admin-acks]
    verbs: [patch]
  # Only on a standalone cluster. Whoever may choose its release comes close to cluster-admin.
  - apiGroups: [config.openshift.io, machineconfiguration.openshift.io]
    resources: [clusterversions, machineconfigpools]
    verbs: [get, patch]
