---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Make a cluster all that its host variables declare
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
