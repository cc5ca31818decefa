---
scenario:
  name: on_premises
