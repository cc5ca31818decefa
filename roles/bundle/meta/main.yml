---
# Written by `make docs`.
galaxy_info:
  author: The runbook.openshift contributors
  description: Pack one archive for a customer without internet
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
