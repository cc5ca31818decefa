---
scenario:
  name: infra_nodes
