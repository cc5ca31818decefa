---
node_trace_fail_on: "{{ openshift_fail_on | default('unknown') }}"
