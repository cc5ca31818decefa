---
declared_state_runbooks: []
declared_state_validate: true
