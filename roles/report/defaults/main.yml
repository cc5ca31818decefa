---
report_dir: reports
report_title: OpenShift runbook report
