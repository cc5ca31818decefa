---
scenario:
  name: node_trace
