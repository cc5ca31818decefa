---
bundle_dest: runbook-openshift-bundle.tar.gz
bundle_playbooks: [audit, production]
bundle_platforms: []
bundle_boot_sdks: false
bundle_own_playbooks: []
bundle_roles: []
bundle_collections: []
bundle_variables: []
bundle_skip_checks: []
bundle_wait_timeout: 4200
