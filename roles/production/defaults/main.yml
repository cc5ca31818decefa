---
production_batch_size: 25%
production_max_failures: 0
production_stage: all
production_fail_on: unknown
production_audit_unchanged: true
