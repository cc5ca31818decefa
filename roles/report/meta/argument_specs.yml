---
argument_specs:
  main:
    short_description: Write the run's evidence as HTML, Markdown and JSON
    description:
      - Put it in an C(always) section. The task file C(begin), first in the block, keeps an unfinished report current
        in case the run is killed. The task file C(rescue) records any failure and keeps the host failed.
    options:
      report_dir:
        description: The folder to write to, from where C(ansible-playbook) was started.
        type: path
        default: reports
      report_title:
        description: The report's title.
        type: str
        default: OpenShift runbook report
