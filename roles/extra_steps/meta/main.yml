---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Run your own roles as steps that are planned, approved and reported
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
