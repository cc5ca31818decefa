---
- name: Find out what kind of cluster this is
  runbook.openshift.cluster_info:
  register: __infra_nodes_cluster
  when: infra_nodes_create_pools | bool

- name: List the pools
  runbook.openshift.nodepool_info:
  register: __infra_nodes_found
  when: __infra_nodes_manage_pools | bool

- name: Require the kubeconfig to be this cluster's
  runbook.openshift.verdict:
    module: nodepool_info
    except_checks: [pool_health]
    fail_on: unknown
  when: __infra_nodes_manage_pools | bool

- name: Move the platform's workloads back
  runbook.openshift.infra_placement:
    state: absent
    node_selector: "{{ infra_nodes_node_selector | default(omit) }}"
    skip_checks: "{{ infra_nodes_skip_checks }}"
    wait_timeout: "{{ infra_nodes_wait_timeout }}"
  when: not __infra_nodes_classic | bool

- name: Remove this role's pools
  when: __infra_nodes_ours | length > 0
  block:
    - name: Require that nothing still needs the infra nodes
      runbook.openshift.verdict:
        module: infra_placement
        except_checks: [registry_spread, plan_scope]
        fail_on: warn
        msg: The pools stay.
      when: "'still_pinned' not in infra_nodes_skip_checks"

    - name: Delete the infra pools that are not declared
      runbook.openshift.nodepool_set:
        pools: "{{ __infra_nodes_declared }}"
        stages: []
        prune: true
        owner: infra_nodes
        report_unlisted: false
        skip_checks: "{{ infra_nodes_skip_checks }}"
        wait_timeout: "{{ infra_nodes_wait_timeout }}"
