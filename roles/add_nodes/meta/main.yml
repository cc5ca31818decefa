---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Add on-premises nodes from an ISO
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
