---
# For each cluster. An auditor needs the first role. Whoever changes pools, infra nodes or Kata needs both.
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
