---
scenario:
  name: kata
