---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Remove workers, or replace them under their old names
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
