---
scenario:
  name: infra_audit
