---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Give a cluster dedicated infra nodes, and move the platform's workloads there
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
