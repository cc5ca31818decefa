---
scenario:
  name: nodepools
