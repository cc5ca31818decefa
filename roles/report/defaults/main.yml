---
report_dir: reports
report_title: OpenShift runbook report
report_merge: []
report_copy_dir: runbook-reports
