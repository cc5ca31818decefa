---
- name: Give each role a host of its own
  hosts: aro-lab
  gather_facts: false
  tasks:
    - name: Add the hosts
      ansible.builtin.import_tasks: ../add_hosts.yml
      vars:
        host_names:
          - aro_hcp_cluster
          - extra_steps
          - report
          - cluster_access
          - boundary
          - node_trace
          - nodepool_upgrade
          - nodepool_replace
          - nodepools
          - declared_state
          - production
          - kata
          - audit

- name: Report on a task of our own
  hosts: report
  gather_facts: false
  vars:
    report_dir: "{{ lookup('env', 'SANDBOX_DIR') }}/molecule-report"
  pre_tasks:
    - name: List the clusters
      runbook.openshift.cluster_info:
        provider: aro_hcp
  roles:
    - runbook.openshift.report
  post_tasks:
    - name: The task is in the report
      ansible.builtin.assert:
        that: (lookup('file', report_dir ~ '/report.json') | from_json).clusters[0].steps[0].title == 'List the clusters'

- name: Have an admin credential issued
  hosts: cluster_access
  gather_facts: false
  vars:
    openshift_kubeconfig: "{{ lookup('env', 'SANDBOX_DIR') }}/molecule.kubeconfig"
    cluster_access_request_admin: true
  roles:
    - runbook.openshift.cluster_access
  post_tasks:
    - name: It works with oc
      ansible.builtin.command:
        argv: [oc, --kubeconfig, "{{ openshift_kubeconfig }}", get, nodes]
      changed_when: false

- name: Prove the boundary of a hosted cluster
  hosts: boundary
  gather_facts: false
  vars:
    boundary_fail_on: warn
  roles:
    - runbook.openshift.boundary
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
    - name: The cluster is hosted
      ansible.builtin.assert:
        that: steps[-1].facts.hosted

- name: Trace the nodes
  hosts: node_trace
  gather_facts: false
  roles:
    - runbook.openshift.node_trace
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
      tags: molecule-idempotence-notest
    - name: Both are workers with a VM
      ansible.builtin.assert:
        that:
          - steps[-1].facts.nodes | map(attribute='pool') | list == ['workers', 'workers']
          - steps[-1].facts.nodes | map(attribute='vm.state') | unique | list == ['Succeeded']
      tags: molecule-idempotence-notest

- name: Upgrade to the latest patch
  hosts: nodepool_upgrade
  gather_facts: false
  vars:
    openshift_nodepools: []
    nodepool_upgrade_version: latest_patch
    nodepool_upgrade_soak_seconds: "0"
  roles:
    - runbook.openshift.nodepool_upgrade
  post_tasks:
    - name: The workers have it
      runbook.openshift.nodepool_info:
        provider: aro_hcp
        cluster: aro-lab
        query: "[].[active_versions, ready_nodes]"
      register: found
      failed_when: found.query_result != [[['4.21.5'], 2]]
      tags: molecule-idempotence-notest

- name: Move the workers to a larger size
  hosts: nodepool_replace
  gather_facts: false
  vars:
    openshift_nodepools: []
    nodepool_replace_pool: workers
    nodepool_replace_name: larger
    nodepool_replace_instance_type: Standard_D8s_v5
    nodepool_replace_soak_seconds: "0"
  roles:
    - runbook.openshift.nodepool_replace
  post_tasks:
    - name: Only the larger pool is left
      runbook.openshift.nodepool_info:
        provider: aro_hcp
        cluster: aro-lab
        query: "[].[name, instance_type, ready_nodes]"
      register: found
      failed_when: found.query_result != [['larger', 'Standard_D8s_v5', 2]]
      tags: molecule-idempotence-notest

- name: Scale one pool and create another
  hosts: nodepools
  gather_facts: false
  vars:
    openshift_nodepools:
      - {name: larger, replicas: "1", labels: {tier: general}}
      - {name: batch, vm_size: standard_d8s_v5, autoscaling: {min: 1, max: 2}}
  roles:
    - runbook.openshift.nodepools
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
    - name: Each has one Ready node
      ansible.builtin.assert:
        that: >-
          (steps | selectattr('module', 'eq', 'nodepool_set') | last).facts.nodepools | map(attribute='ready_nodes') | list == [1, 1]

- name: Apply what a lab host declares, and none of the lab's own
  hosts: declared_state
  gather_facts: false
  vars:
    openshift_nodepools: [{name: declared, instance_type: Standard_D4s_v5, replicas: 2}]
  roles:
    - runbook.openshift.declared_state
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml
    - name: Only the declared pool was touched
      ansible.builtin.assert:
        that: >-
          (steps | selectattr('module', 'eq', 'nodepool_set') | last).facts.nodepools | map(attribute='name') | list == ['declared']

- name: Change and verify one cluster
  hosts: production
  gather_facts: false
  vars:
    openshift_nodepools:
      - {name: batch}
      - {name: declared}
      - {name: larger}
      - {name: verified, instance_type: Standard_D4s_v5, replicas: 1}
  roles:
    - runbook.openshift.production
  post_tasks:
    - name: Read the evidence
      runbook.openshift.verdict:
      register: found
      failed_when: (found.verdict, found.planned) != ('pass', 0)

- name: Run Kata on a pool that exists
  hosts: kata
  gather_facts: false
  vars:
    openshift_nodepools: []
    kata_pools: declared
  roles:
    - runbook.openshift.kata
  post_tasks:
    - name: Trace the nodes
      runbook.openshift.node_trace_info:
        provider: aro_hcp
        cluster: aro-lab
      register: found
      failed_when: found.nodes | selectattr('roles', 'contains', 'kata-oc') | list | length != 2

- name: Audit a cluster that has drifted
  hosts: audit
  gather_facts: false
  vars:
    openshift_nodepools:
      - {name: batch}
      - {name: declared}
      - {name: larger}
      - {name: verified, replicas: 2}
  roles:
    - runbook.openshift.audit
  post_tasks:
    - name: Read the evidence
      runbook.openshift.verdict:
      register: found
      failed_when: (found.verdict, found.planned) != ('warn', 1)

- name: Create a cluster in an empty subscription
  hosts: aro_hcp_cluster
  gather_facts: false
  vars:
    openshift_cluster: aro-new
    openshift_resource_group: ""
    openshift_kubeconfig: ""
    aro_hcp_cluster_location: East US 2
    aro_hcp_cluster_version: "4.21"
    aro_hcp_cluster_first_pools: []
    aro_hcp_cluster_tags: {team: payments}
  roles:
    - runbook.openshift.aro_hcp_cluster
  post_tasks:
    - name: Read what the role found
      ansible.builtin.import_tasks: ../read_steps.yml

    - name: It has an address
      ansible.builtin.assert:
        that: >-
          (steps | selectattr('module', 'eq', 'aro_hcp_cluster') | last).facts.api_url is truthy

- name: Run a step of one's own
  hosts: extra_steps
  gather_facts: false
  vars:
    openshift_extra_steps: ["{{ playbook_dir }}/marker"]
  roles:
    - runbook.openshift.extra_steps
