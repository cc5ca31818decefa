---
etcd_backup_schedule_namespace: ocp-etcd-backup
etcd_backup_schedule_cron: 0 2 * * *
