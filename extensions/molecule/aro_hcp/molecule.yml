---
scenario:
  name: aro_hcp
