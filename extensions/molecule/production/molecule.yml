---
scenario:
  name: production
