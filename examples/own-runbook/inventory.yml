---
on_premises:
  hosts:
    factory:
      openshift_kubeconfig: ~/.kube/factory
  vars:
    openshift_extra_checks: [etcd_backup_check]
    openshift_extra_steps: [etcd_backup_schedule]
    etcd_backup_schedule_cron: 30 1 * * *
