---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Upgrade node pools one after another, a canary first
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
