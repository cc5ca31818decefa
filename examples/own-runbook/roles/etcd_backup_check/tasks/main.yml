---
- name: Read when the backup last succeeded
  ansible.builtin.command:
    argv: [oc, get, cronjob/etcd-backup, "--namespace={{ etcd_backup_check_namespace }}", --ignore-not-found, "--output=jsonpath={.status.lastSuccessfulTime}"]
  environment:
    KUBECONFIG: "{{ lookup('runbook.openshift.kubeconfig') }}"
  register: etcd_backup_check_read
  # It only reads, so it runs in a plan and in an audit too.
  check_mode: false
  changed_when: false
  failed_when: false

- name: The etcd backup is recent
  runbook.openshift.check:
    id: etcd_backup
    status: "{{ 'unknown' if etcd_backup_check_read.rc else 'pass' if etcd_backup_check_is_recent | bool else 'fail' }}"
    summary: "{{ etcd_backup_check_read.stderr if etcd_backup_check_read.rc else 'The last etcd backup succeeded: ' ~ etcd_backup_check_last ~ '.' }}"
    remedy: Check the CronJob etcd-backup in the namespace {{ etcd_backup_check_namespace }}, and read the log of its last Job.
    evidence:
      last_success: "{{ etcd_backup_check_last }}"
      max_hours: "{{ etcd_backup_check_max_hours }}"
  vars:
    etcd_backup_check_last: "{{ etcd_backup_check_read.stdout or 'never' }}"
    etcd_backup_check_oldest: "{{ '%Y-%m-%dT%H:%M:%SZ' | strftime(now().timestamp() - 3600 * etcd_backup_check_max_hours | int, utc=true) }}"
    etcd_backup_check_is_recent: "{{ etcd_backup_check_read.stdout > etcd_backup_check_oldest }}"
