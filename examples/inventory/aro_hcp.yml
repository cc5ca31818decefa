---
aro_hcp:
  hosts:
    shop:
      openshift_resource_group: production
      openshift_kubeconfig: ~/.kube/shop
      kata_pull_secret: ~/pull-secret.json
      openshift_nodepools:
        - {name: workers, replicas: 3, version: latest_patch}
        - {name: batch, instance_type: Standard_D8s_v5, autoscaling: {min: 1, max: 5}}
        - {name: sandboxed, instance_type: Standard_D4s_v5, replicas: 2, kata: true}
