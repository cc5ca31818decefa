---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Run Kata Containers on node pools
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
