---
- name: Pack the archive # noqa: run-once[task]
  runbook.openshift.bundle:
    dest: "{{ bundle_dest }}"
    playbooks: "{{ bundle_playbooks }}"
    own_playbooks: "{{ bundle_own_playbooks }}"
    roles: "{{ bundle_roles }}"
    collections: "{{ bundle_collections }}"
    variables: "{{ bundle_variables }}"
    skip_checks: "{{ bundle_skip_checks }}"
    wait_timeout: "{{ bundle_wait_timeout }}"
    title: "{{ report_title | default(omit) }}"
    customer: "{{ report_customer | default(omit) }}"
    logo: "{{ report_logo | default(omit) }}"
    python_version: "{{ bundle_python_version | default(omit) }}"
    platforms: "{{ bundle_platforms }}"
    boot_sdks: "{{ bundle_boot_sdks }}"
  delegate_to: localhost
  run_once: true
