---
cluster_access_request_admin: false
