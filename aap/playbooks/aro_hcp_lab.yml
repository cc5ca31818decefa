---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
- name: ARO HCP node pools and the control-plane boundary
  ansible.builtin.import_playbook: runbook.openshift.aro_hcp_lab
