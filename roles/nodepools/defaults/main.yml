---
nodepools_prune: false
nodepools_owner: runbook.openshift
nodepools_soak_seconds: 60
nodepools_settle_timeout: 600
nodepools_skip_checks: []
nodepools_wait_timeout: 4200
nodepools_fail_on: "{{ openshift_fail_on | default('fail') }}"
nodepools_lab: false
