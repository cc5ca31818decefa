---
scenario:
  name: cluster_access
