---
# The names of what you have in AAP already.
runbook_organization: Default
# A project that holds the folder playbooks/ from here.
runbook_project: OpenShift runbooks
runbook_inventory: OpenShift clusters
runbook_execution_environment: runbook.openshift
runbook_credentials: []
# The jobs over which the workflow spreads the fleet.
runbook_slices: 1
