---
scenario:
  name: hypershift
