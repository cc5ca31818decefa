---
report_dir: reports
report_title: OpenShift runbook report
report_merge: []
report_expect_clusters: false
report_copy_dir: runbook-reports
