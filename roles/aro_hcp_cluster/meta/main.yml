---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Create an ARO HCP cluster in an empty subscription, or destroy it
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
