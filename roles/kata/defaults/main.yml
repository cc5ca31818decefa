---
kata_pools: []
kata_isolate: true
kata_channel: stable
kata_catalog_source: redhat-operators
kata_skip_checks: []
kata_wait_timeout: 4200
