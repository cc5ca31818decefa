---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Create a private hosted cluster on Azure, or destroy it
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
