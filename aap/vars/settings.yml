---
# The names of what you have in AAP already.
runbook_organization: Default
# A project that holds the folders playbooks/ and inventory/ from here.
runbook_project: OpenShift runbooks
runbook_inventory: OpenShift clusters
runbook_execution_environment: runbook.openshift

# The names of credentials. A job template takes only one credential of each type.
# For every template, such as a vault password, or the machine credential for report_copy_host.
runbook_credentials: []
# For audit and adopt: accounts that can only read.
runbook_read_credentials: []
# For the templates that change clusters.
runbook_change_credentials: []
# In place of those, for the templates that destroy clusters or remove nodes.
runbook_destroy_credentials: []
# Added where a cluster may be created, and where a server may be booted or switched off.
runbook_new_cluster_credentials: []
runbook_bmc_credentials: []

# The credential of each inventory source that you want. A source with none is not created.
runbook_aro_hcp_source_credential: ""
runbook_rosa_source_credential: ""
runbook_hypershift_source_credential: ""
runbook_acm_source_credential: ""

# The jobs over which the workflow spreads the fleet, and the clusters that each job works on at once.
runbook_slices: 1
runbook_forks: 20
# The notification templates that announce a plan which waits for its approval.
runbook_approval_notifications: []
runbook_audit_rrule: DTSTART:20270101T020000Z RRULE:FREQ=DAILY;INTERVAL=1
