---
scenario:
  name: add_nodes
