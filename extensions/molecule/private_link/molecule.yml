---
scenario:
  name: private_link
