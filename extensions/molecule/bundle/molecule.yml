---
scenario:
  name: bundle
