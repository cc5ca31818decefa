---
private_clusters:
  hosts:
    payments:
      openshift_management_kubeconfig: ~/.kube/management
      openshift_port_forward: true
      private_link_operator: {azure_private_creds: ~/operator-credentials.json}
      private_cluster_base_domain: example.com
      private_cluster_external_dns_domain: hcp.example.com
      private_cluster_release_image: images.example/ocp-release:4.22.1-multi
      private_cluster_pull_secret: ~/pull-secret.json
      private_cluster_oidc_issuer_url: https://oidc.example/payments
      private_cluster_signing_key: ~/signing.key
