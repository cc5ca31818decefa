---
rosa:
  hosts:
    billing:
      openshift_kubeconfig: ~/.kube/billing
      infra_nodes_state: present
      infra_nodes_pool: {instance_type: r5.xlarge}
