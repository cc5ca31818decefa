---
- name: Require the kubeconfig to be this cluster's
  ansible.builtin.assert:
    that: __infra_nodes_problems | length == 0
    fail_msg: "{{ __infra_nodes_problems | join(' ') }}"
    quiet: true
  vars:
    __infra_nodes_access: "{{ __infra_nodes_found.checks | default([]) | rejectattr('id', 'eq', 'pool_health') | list }}"
    __infra_nodes_problems: "{{ __infra_nodes_access | runbook.openshift.problems }}"

- name: Move the platform's workloads back
  runbook.openshift.infra_placement:
    state: absent
    node_selector: "{{ infra_nodes_node_selector | default(omit) }}"
    skip_checks: "{{ infra_nodes_skip_checks }}"
    wait_timeout: "{{ infra_nodes_wait_timeout }}"
  register: __infra_nodes_reverted

- name: Remove this role's pools
  when: __infra_nodes_ours | length > 0
  block:
    - name: Require that nothing still needs the infra nodes
      ansible.builtin.assert:
        that: __infra_nodes_problems | length == 0 or 'still_pinned' in infra_nodes_skip_checks
        fail_msg: "The pools stay. {{ __infra_nodes_problems | join(' ') }}"
        quiet: true
      vars:
        __infra_nodes_needs: "{{ __infra_nodes_reverted.checks | rejectattr('id', 'eq', 'registry_spread') | list }}"
        __infra_nodes_problems: "{{ __infra_nodes_needs | runbook.openshift.problems('warn') }}"

    - name: Delete the infra pools that are not declared
      runbook.openshift.nodepool_set:
        pools: "{{ __infra_nodes_declared }}"
        stages: []
        prune: true
        owner: infra_nodes
        report_unlisted: false
        skip_checks: "{{ infra_nodes_skip_checks }}"
        wait_timeout: "{{ infra_nodes_wait_timeout }}"
