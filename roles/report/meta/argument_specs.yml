---
argument_specs:
  main:
    short_description: Write the evidence report
    description:
      - Writes C(report.html), C(report.md) and C(report.json) from all that this collection's modules have found and
        changed in this run, and sends each cluster's verdict out through C(set_stats).
      - Its task files C(begin) and C(rescue) make a run that fails or is killed leave a report too.
    options:
      report_dir:
        description: The folder. A relative one is from where C(ansible-playbook) was started.
        type: path
        default: reports
      report_title:
        description: The title.
        type: str
        default: OpenShift runbook report
      report_merge_if_present:
        description: More reports to take in. One that does not exist is left out, as after a job that did not run.
        type: list
        elements: str
        default: []
      report_print:
        description: Whether to print the whole report, or a plan's whole summary, so that it can be read in an AAP
          job's output.
        type: bool
        default: false
      report_customer:
        description: A name for its head.
        type: str
      report_logo:
        description: A picture for its head.
        type: path
      report_junit_fail_on:
        description: Also write C(report.xml), in which a finding of this status or worse is a failure.
        type: str
        choices: [warn, unknown, fail, never]
      report_junit_default:
        description: For a playbook to set. It stands in for C(report_junit_fail_on) where the user has not set that.
        type: str
      report_expect_clusters:
        description: Whether a cluster of the play of which the report has nothing shows as unknown.
        type: bool
        default: false
      report_artifact:
        description: A name under which the whole report goes out through C(set_stats), for later jobs of a workflow.
        type: str
      report_merge:
        description: Reports to take in, each a C(report.json) or V(artifact:NAME).
        type: list
        elements: str
        default: []
      report_baseline:
        description: An earlier report to compare with. The playbook C(audit) takes it from C(audit_baseline).
        type: str
      report_copy_host:
        description: A host to copy the files to, as from a job's pod that will be gone.
        type: str
      report_copy_dir:
        description: The folder there. Each job gets one of its own in it.
        type: str
        default: runbook-reports
