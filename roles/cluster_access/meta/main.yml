---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Find the cluster at its provider, and get access to it if asked to
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
