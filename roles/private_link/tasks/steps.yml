---
- name: Prepare the NAT subnet
  runbook.openshift.private_link:
    skip_checks: "{{ private_link_skip_checks }}"
    wait_timeout: "{{ private_link_wait_timeout }}"
    options: "{{ private_link_subnet }}"

- name: Install the operator for private clusters
  runbook.openshift.hypershift_operator:
    skip_checks: "{{ private_link_skip_checks }}"
    wait_timeout: "{{ private_link_wait_timeout }}"
    options: "{{ private_link_operator }}"
