---
- name: Upgrade the control planes and then the pools, a canary first
  ansible.builtin.import_playbook: production.yml
  vars:
    declared_state_runbooks: [cluster_upgrade]
    production_audit_unchanged: false
