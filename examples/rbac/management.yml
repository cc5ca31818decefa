---
# For a HyperShift management cluster: to find and audit hosted clusters, and to change their pools.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: runbook-management-audit
rules:
  - apiGroups: [hypershift.openshift.io]
    resources: [hostedclusters, nodepools, azureprivatelinkservices]
    verbs: [get, list, watch]
  - apiGroups: ["", apps, config.openshift.io]
    resources: [pods, services, events, deployments, infrastructures]
    verbs: [get, list]
  # For openshift_port_forward.
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: runbook-management-change
rules:
  - apiGroups: [hypershift.openshift.io]
    resources: [nodepools]
    verbs: [create, patch, delete]
---
# To upgrade hosted control planes, beside the two roles above.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: runbook-management-upgrade
rules:
  - apiGroups: [hypershift.openshift.io]
    resources: [hostedclusters]
    verbs: [patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [supported-versions]
    verbs: [get]
