---
scenario:
  name: private_cluster
