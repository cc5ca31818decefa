---
bundle_dest: runbook-openshift-bundle.tar.gz
bundle_playbooks: [audit, production]
bundle_platforms: []
bundle_boot_sdks: false
