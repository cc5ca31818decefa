---
private_link_subnet: {}
private_link_operator: {}
private_link_create_identity: false
private_link_identity: {}
private_link_skip_checks: []
private_link_wait_timeout: 4200
