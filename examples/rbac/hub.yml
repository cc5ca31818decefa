---
# For an ACM or multicluster engine hub: to find its clusters, and to reach them through its cluster-proxy.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: runbook-hub-audit
rules:
  - apiGroups: [cluster.open-cluster-management.io, multicluster.openshift.io]
    resources: [managedclusters, multiclusterengines]
    verbs: [get, list]
  - apiGroups: [route.openshift.io]
    resources: [routes]
    resourceNames: [cluster-proxy-addon-user]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [default-ingress-cert]
    verbs: [get]
  # The token of our ManagedServiceAccount, and no other Secret.
  - apiGroups: ["", authentication.open-cluster-management.io]
    resources: [secrets, managedserviceaccounts]
    resourceNames: [runbook-openshift]
    verbs: [get]
---
# To create and remove that account. Whoever may write a ManifestWork is an administrator of its cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: runbook-hub-access
rules:
  - apiGroups: [addon.open-cluster-management.io]
    resources: [managedclusteraddons]
    verbs: [get]
  - apiGroups: [authentication.open-cluster-management.io, work.open-cluster-management.io]
    resources: [managedserviceaccounts, manifestworks]
    verbs: [get, create, patch, delete]
