---
argument_specs:
  main:
    short_description: Find the cluster at its provider, and get admin access to it if asked to
    description:
      - Shows the cluster at its provider and, if asked to, writes its admin kubeconfig.
    options:
      cluster_access_request_admin:
        description: Whether to have an admin credential issued into the file that C(openshift_kubeconfig) names,
          when that has none that still works. The playbooks C(audit) and C(production) do that in check mode too.
        type: bool
        default: false
