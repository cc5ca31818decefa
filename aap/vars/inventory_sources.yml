---
# AAP gives an inventory source only one credential, and only that credential's environment variables.
runbook_source:
  organization: "{{ runbook_organization }}"
  inventory: "{{ runbook_inventory }}"
  execution_environment: "{{ runbook_execution_environment }}"
  source: scm
  source_project: "{{ runbook_project }}"
  overwrite: true
  update_on_launch: true
  update_cache_timeout: 3600

runbook_sources:
  - name: ARO HCP clusters
    source_path: inventory/aro_hcp.openshift.yml
    credential: "{{ runbook_aro_hcp_source_credential }}"
  - name: ROSA clusters
    source_path: inventory/rosa.openshift.yml
    credential: "{{ runbook_rosa_source_credential }}"
  - name: HyperShift clusters
    source_path: inventory/hypershift.openshift.yml
    credential: "{{ runbook_hypershift_source_credential }}"
  - name: ACM clusters
    source_path: inventory/acm.openshift.yml
    credential: "{{ runbook_acm_source_credential }}"

controller_inventory_sources: "{{ runbook_sources | selectattr('credential') | map('combine', runbook_source) | list }}"
