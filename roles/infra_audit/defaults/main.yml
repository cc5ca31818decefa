---
infra_audit_fail_on: "{{ openshift_fail_on | default('unknown') }}"
