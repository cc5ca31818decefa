---
- name: Prepare the NAT subnet
  runbook.openshift.private_link:
    skip_checks: "{{ private_link_skip_checks }}"
    wait_timeout: "{{ private_link_wait_timeout }}"
    options: "{{ private_link_subnet }}"

- name: Create the operator's managed identity
  runbook.openshift.hypershift_operator_identity:
    nat_subnet_id: "" # That of the step before.
    skip_checks: "{{ private_link_skip_checks }}"
    wait_timeout: "{{ private_link_wait_timeout }}"
    options: "{{ private_link_identity }}"
  when: private_link_create_identity | bool
  register: __private_link_identity

- name: Install the operator for private clusters
  runbook.openshift.hypershift_operator:
    azure_pls_managed_identity_client_id: "{{ __private_link_identity.client_id | default(omit) }}"
    azure_pls_subscription_id: "{{ __private_link_identity.subscription_id | default(omit) }}"
    skip_checks: "{{ private_link_skip_checks }}"
    wait_timeout: "{{ private_link_wait_timeout }}"
    options: "{{ private_link_operator }}"
