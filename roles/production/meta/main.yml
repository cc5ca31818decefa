---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Change one cluster of a fleet, and verify it
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
