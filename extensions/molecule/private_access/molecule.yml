---
scenario:
  name: private_access
