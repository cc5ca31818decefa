---
argument_specs:
  main:
    short_description: Set the schedule of the etcd backup
    options:
      etcd_backup_schedule_namespace:
        description: The namespace of the CronJob etcd-backup.
        type: str
        default: ocp-etcd-backup
      etcd_backup_schedule_cron:
        description: When the backup runs.
        type: str
        default: 0 2 * * *
