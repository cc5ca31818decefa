---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Write host variables that describe each cluster as it is
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
