---
__cluster_access_file: "{{ openshift_kubeconfig | default('', true) }}"
__cluster_access_on_hub: "{{ openshift_hub_cluster | default('', true) | length > 0 }}"
__cluster_access_other_way: >-
  {{ __cluster_access_on_hub or openshift_kubeconfig_content | default(openshift_host | default(''), true) | length > 0
     or openshift_port_forward | default(false) | bool }}
# A run with --check has only the mode plan.
__cluster_access_may_create: "{{ cluster_access_create_user | bool and 'apply' in query('runbook.openshift.modes') }}"
__cluster_access_examples: "{{ lookup('ansible.builtin.file', role_path ~ '/../../examples/rbac/cluster.yml') | from_yaml_all | list }}"
__cluster_access_roles: "{{ __cluster_access_examples | selectattr('metadata.name', 'in', cluster_access_hub_roles) | list }}"
__cluster_access_unguarded: {approved_changes: null, require_plan: false, deadline: ""}
__cluster_access_is_to_come: "{{ query('runbook.openshift.declared', 'aro_hcp_cluster', 'private_cluster') | length > 0 }}"
