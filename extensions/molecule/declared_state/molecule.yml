---
scenario:
  name: declared_state
