---
audit_drift: true
audit_fail_on: "{{ openshift_fail_on | default('unknown') }}"
audit_drift_fails: false
