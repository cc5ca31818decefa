---
declared_state_runbooks: []
