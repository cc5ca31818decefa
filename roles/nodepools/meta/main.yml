---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Make the cluster's node pools match a declared list
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
