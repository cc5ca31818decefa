---
argument_specs:
  main:
    short_description: Check that the last etcd backup is recent
    options:
      etcd_backup_check_namespace:
        description: The namespace of the CronJob etcd-backup.
        type: str
        default: ocp-etcd-backup
      etcd_backup_check_max_hours:
        description: The age from which on a backup is too old.
        type: int
        default: 24
