---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Replace a node pool by one with another VM size or other fixed settings
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
