---
scenario:
  name: rosa
