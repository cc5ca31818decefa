---
report_dir: reports
report_title: OpenShift runbook report
report_merge: []
report_merge_if_present: []
report_print: false
report_expect_clusters: false
report_copy_dir: runbook-reports
