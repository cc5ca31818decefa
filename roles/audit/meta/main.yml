---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Run every read-only check on a cluster, and compare it with what is declared
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
