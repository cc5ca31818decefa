---
scenario:
  name: nodepool_upgrade
