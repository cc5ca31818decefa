---
audit_drift: true
audit_fail_on: "{{ openshift_fail_on | default('unknown') }}"
audit_drift_fails: false
audit_health: true
audit_alerts: auto
audit_end_of_life: {}
audit_rotated_certificates: false
audit_accepted: []
