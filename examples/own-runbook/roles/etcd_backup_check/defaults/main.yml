---
etcd_backup_check_namespace: ocp-etcd-backup
etcd_backup_check_max_hours: 24
