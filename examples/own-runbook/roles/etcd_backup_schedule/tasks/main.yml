---
- name: Read the schedule
  ansible.builtin.command:
    argv: [oc, get, cronjob/etcd-backup, "--namespace={{ etcd_backup_schedule_namespace }}", "--output=jsonpath={.spec.schedule}"]
  environment:
    KUBECONFIG: "{{ lookup('runbook.openshift.kubeconfig') }}"
  register: etcd_backup_schedule_read
  check_mode: false
  changed_when: false

- name: Declare the new schedule
  runbook.openshift.change:
    action: update
    kind: CronJob
    name: "{{ etcd_backup_schedule_namespace }}/etcd-backup"
    before: {schedule: "{{ etcd_backup_schedule_read.stdout }}"}
    after: {schedule: "{{ etcd_backup_schedule_cron }}"}
  register: etcd_backup_schedule_change

- name: Set the schedule
  ansible.builtin.command:
    argv:
      - oc
      - patch
      - cronjob/etcd-backup
      - --namespace={{ etcd_backup_schedule_namespace }}
      - "--patch={{ {'spec': {'schedule': etcd_backup_schedule_cron}} | to_json }}"
  environment:
    KUBECONFIG: "{{ lookup('runbook.openshift.kubeconfig') }}"
  changed_when: true
  when: etcd_backup_schedule_change.apply
