---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Trace each node to its pool and its cloud VM
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
