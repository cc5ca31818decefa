---
scenario:
  name: boundary
