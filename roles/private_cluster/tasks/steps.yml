---
# A blank location is that of the management cluster, and a new cluster gets the NAT subnet of the role private_link.
- name: Create the OIDC issuer, unless one is given
  runbook.openshift.oidc_issuer:
    infra_id: "{{ private_cluster_infra_id | default(omit) }}"
    location: "{{ private_cluster_location | default('', true) }}"
    signing_key: "{{ __private_cluster_key }}"
    tags: "{{ private_cluster_infra.resource_group_tags | default(omit) }}"
    skip_checks: "{{ private_cluster_skip_checks }}"
    wait_timeout: "{{ private_cluster_wait_timeout }}"
    options: "{{ private_cluster_issuer }}"
  when: __private_cluster_owns_issuer | bool
  register: __private_cluster_issuer

- name: Create the identities
  runbook.openshift.hosted_cluster_iam:
    infra_id: "{{ private_cluster_infra_id | default(omit) }}"
    location: "{{ private_cluster_location | default('', true) }}"
    oidc_issuer_url: "{{ __private_cluster_issuer.issuer_url | default(private_cluster_oidc_issuer_url) }}"
    resource_group_name: "{{ private_cluster_infra.resource_group_name | default(omit) }}"
    resource_group_tags: "{{ private_cluster_infra.resource_group_tags | default(omit) }}"
    skip_checks: "{{ private_cluster_skip_checks }}"
    wait_timeout: "{{ private_cluster_wait_timeout }}"
    enable_kms: "{{ private_cluster_encryption_key_id | default('', true) | length > 0 }}"
    options: "{{ private_cluster_iam }}"
  register: __private_cluster_iam

- name: Create the infrastructure
  runbook.openshift.hosted_cluster_infra:
    infra_id: "{{ private_cluster_infra_id | default(omit) }}"
    location: "{{ private_cluster_location | default('', true) }}"
    base_domain: "{{ private_cluster_base_domain }}"
    vnet_cidr: "{{ private_cluster_vnet_cidr | default(omit) }}"
    peer_vnets: "{{ private_access_peer_vnets | default([]) if private_access_create_peering | default(false) | bool else omit }}"
    encryption_key_id: "{{ private_cluster_encryption_key_id | default(omit) }}"
    workload_identities: "{{ __private_cluster_iam.workload_identities }}"
    assign_identity_roles: true
    disable_cluster_capabilities: "{{ private_cluster_options.disable_cluster_capabilities | default(omit) }}"
    skip_checks: "{{ private_cluster_skip_checks }}"
    wait_timeout: "{{ private_cluster_wait_timeout }}"
    options: "{{ private_cluster_infra }}"
  register: __private_cluster_infra

- name: Create the cluster, and show the private path however far it came
  block:
    - name: Create the cluster
      runbook.openshift.hosted_cluster:
        infra: "{{ __private_cluster_infra.infra }}"
        release_image: "{{ omit if cluster_upgrade_version | default('') else private_cluster_release_image }}"
        pull_secret: "{{ private_cluster_pull_secret | default(omit) }}"
        oidc_issuer_url: "{{ __private_cluster_issuer.issuer_url | default(private_cluster_oidc_issuer_url) }}"
        sa_token_issuer_private_key_path: >-
          {{ __private_cluster_key if __private_cluster_issuer.key_id | default(private_cluster_signing_key is defined) else omit }}
        encryption_key_id: "{{ private_cluster_encryption_key_id | default(omit) }}"
        external_dns_domain: "{{ private_cluster_external_dns_domain | default(omit) }}"
        endpoint_access: "{{ private_cluster_endpoint_access | default(omit) }}"
        endpoint_access_private_nat_subnet_id: "{{ private_cluster_nat_subnet_id | default(omit) }}"
        node_pool_replicas: "{{ private_cluster_replicas | default(omit) }}"
        initial:
          endpoint_access: Private
          node_pool_replicas: 2
          release_image: "{{ private_cluster_release_image }}"
        generate_ssh: "{{ 'ssh_key' not in private_cluster_options }}"
        skip_checks: "{{ private_cluster_skip_checks }}"
        wait_timeout: "{{ private_cluster_wait_timeout }}"
        options: "{{ private_cluster_options }}"
      register: __private_cluster_made
  always:
    - name: Show the private path
      runbook.openshift.private_link_info:
      when:
        - __private_cluster_made.endpoint_access | default('') != 'Public'
        - __private_cluster_made.exists | default(__private_cluster_made.failure.code | default('') == 'timeout')
