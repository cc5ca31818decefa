---
scenario:
  name: report
