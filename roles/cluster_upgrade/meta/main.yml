---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Upgrade a cluster's control plane, and then its pools
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
