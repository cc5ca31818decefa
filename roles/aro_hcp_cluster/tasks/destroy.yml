---
- name: Require the cluster's name to be repeated
  ansible.builtin.fail:
    msg: Nothing was destroyed. To destroy this cluster, set aro_hcp_cluster_confirm_destroy to {{ __aro_hcp_cluster_name }}.
  when: aro_hcp_cluster_confirm_destroy | default('', true) | trim | lower != __aro_hcp_cluster_name

- name: Plan every step, then take them
  ansible.builtin.include_tasks: destroy_steps.yml
  loop: "{{ query('runbook.openshift.modes') }}"
  loop_control:
    loop_var: runbook_openshift_mode
