---
scenario:
  name: nodepool_replace
