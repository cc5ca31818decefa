---
cluster_access_request_admin: false
cluster_access_create_user: false
cluster_access_state: present
cluster_access_user_group: cluster-admins
cluster_access_hub_roles: [runbook-audit, runbook-alerts]
