---
- name: Prepare the NAT subnet
  runbook.openshift.private_link:
    skip_checks: "{{ private_link_skip_checks }}"
    wait_timeout: "{{ private_link_wait_timeout }}"
  vars:
    __runbook_options: "{{ private_link_subnet }}" # noqa: var-naming[no-role-prefix]
  register: __private_link_subnet

- name: Install the operator for private clusters
  runbook.openshift.hypershift_operator:
    skip_checks: "{{ private_link_skip_checks }}"
    wait_timeout: "{{ private_link_wait_timeout }}"
  vars:
    __runbook_options: "{{ private_link_operator }}" # noqa: var-naming[no-role-prefix]
  register: __private_link_operator
