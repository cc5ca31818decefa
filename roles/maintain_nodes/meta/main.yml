---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Drain nodes a few at a time, run your tasks on them, and put them back in service
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
