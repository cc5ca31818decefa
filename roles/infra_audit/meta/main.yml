---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Audit the infra nodes and the platform's placement
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
