---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
controller_templates:
  - name: OpenShift add_nodes
    description: Add on-premises nodes from an ISO
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_change_credentials + runbook_bmc_credentials }}'
    playbook: playbooks/add_nodes.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: add_nodes
      description: ''
      spec:
        - variable: survey_add_nodes_boot_again
          question_name: Add nodes boot again
          question_description: Hosts whose install has failed, and is to start over. Give it for one run only.
            Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_add_nodes_skip_checks
          question_name: Add nodes skip checks
          question_description: The ids of preconditions that are not to stop the change. Blank means as in the
            inventory.
          type: text
          required: false
        - variable: survey_add_nodes_wait_timeout
          question_name: Add nodes wait timeout
          question_description: The seconds that each step may wait. Blank means as in the inventory.
          type: text
          required: false
  - name: OpenShift adopt
    description: Write host variables that describe each cluster
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_read_credentials }}'
    playbook: playbooks/adopt.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
  - name: OpenShift aro_hcp_cluster
    description: Create ARO HCP clusters, with their pools and Kata
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_change_credentials + runbook_new_cluster_credentials }}'
    playbook: playbooks/aro_hcp_cluster.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: aro_hcp_cluster
      description: ''
      spec:
        - variable: survey_aro_hcp_cluster_skip_checks
          question_name: Aro hcp cluster skip checks
          question_description: The ids of preconditions that are not to stop the change. Blank means as in the
            inventory.
          type: text
          required: false
        - variable: survey_aro_hcp_cluster_wait_timeout
          question_name: Aro hcp cluster wait timeout
          question_description: The seconds that each step may wait. Blank means as in the inventory.
          type: text
          required: false
  - name: OpenShift aro_hcp_cluster_destroy
    description: Destroy ARO HCP clusters
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_destroy_credentials }}'
    playbook: playbooks/aro_hcp_cluster_destroy.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: aro_hcp_cluster_destroy
      description: ''
      spec:
        - variable: survey_aro_hcp_cluster_confirm_destroy
          question_name: Aro hcp cluster confirm destroy
          question_description: The cluster's name, repeated. Without it nothing is destroyed. Blank means as in
            the inventory.
          type: text
          required: false
        - variable: survey_aro_hcp_cluster_wait_timeout
          question_name: Aro hcp cluster wait timeout
          question_description: The seconds that each step may wait. Blank means as in the inventory.
          type: text
          required: false
  - name: OpenShift aro_hcp_lab
    description: ARO HCP node pools and the control-plane boundary
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_change_credentials + runbook_new_cluster_credentials }}'
    playbook: playbooks/aro_hcp_lab.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: aro_hcp_lab
      description: ''
      spec:
        - variable: survey_nodepools_skip_checks
          question_name: Nodepools skip checks
          question_description: The ids of preconditions that are not to stop the change. Blank means as in the
            inventory.
          type: text
          required: false
        - variable: survey_nodepools_wait_timeout
          question_name: Nodepools wait timeout
          question_description: The seconds to wait for each stage, and for each pool's upgrade. Blank means as
            in the inventory.
          type: text
          required: false
  - name: OpenShift audit
    description: Audit every cluster, and change nothing
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_read_credentials }}'
    playbook: playbooks/audit.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: true
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    ask_job_slice_count_on_launch: true
    survey_enabled: true
    survey_spec:
      name: audit
      description: ''
      spec:
        - variable: openshift_limit
          question_name: Limit
          question_description: A host pattern. Unlike the job's own limit, it works with slices. Blank means all
            hosts.
          type: text
          required: false
        - variable: survey_audit_fail_on
          question_name: Audit fail on
          question_description: The status of a finding from which on the host fails. Defaults to openshift_fail_on,
            or unknown. Blank means as in the inventory.
          type: multiplechoice
          choices:
            - warn
            - unknown
            - fail
            - never
          required: false
        - variable: survey_audit_drift
          question_name: Audit drift
          question_description: Whether to compare with the declared state. Blank means as in the inventory.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          required: false
  - name: OpenShift cluster_access
    description: Set up the access to each cluster, or remove it
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_change_credentials }}'
    playbook: playbooks/cluster_access.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
  - name: OpenShift infra_nodes
    description: Infra nodes on ROSA
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_change_credentials }}'
    playbook: playbooks/infra_nodes.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: infra_nodes
      description: ''
      spec:
        - variable: survey_infra_nodes_rollback_on_timeout
          question_name: Infra nodes rollback on timeout
          question_description: Whether a move that does not finish in time is taken back. The pools stay. Blank
            means as in the inventory.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          required: false
        - variable: survey_infra_nodes_skip_checks
          question_name: Infra nodes skip checks
          question_description: The ids of preconditions that are not to stop the change. Blank means as in the
            inventory.
          type: text
          required: false
        - variable: survey_infra_nodes_wait_timeout
          question_name: Infra nodes wait timeout
          question_description: The seconds to wait for the pools, and again for the move. Blank means as in the
            inventory.
          type: text
          required: false
  - name: OpenShift lab
    description: Run all four runbooks as a lab
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_change_credentials + runbook_new_cluster_credentials + runbook_bmc_credentials
      }}'
    playbook: playbooks/lab.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
  - name: OpenShift lab_teardown
    description: Remove what the lab created
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_destroy_credentials + runbook_bmc_credentials }}'
    playbook: playbooks/lab_teardown.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: lab_teardown
      description: ''
      spec:
        - variable: survey_aro_hcp_cluster_confirm_destroy
          question_name: Aro hcp cluster confirm destroy
          question_description: The cluster's name, repeated. Without it nothing is destroyed. Blank means as in
            the inventory.
          type: text
          required: false
        - variable: survey_private_cluster_confirm_destroy
          question_name: Private cluster confirm destroy
          question_description: The cluster's name, repeated. Without it nothing is destroyed. Blank means as in
            the inventory.
          type: text
          required: false
  - name: OpenShift maintain_nodes
    description: Drain nodes a few at a time, and run your tasks on them
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_change_credentials }}'
    playbook: playbooks/maintain_nodes.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: maintain_nodes
      description: ''
      spec:
        - variable: survey_maintain_nodes_names
          question_name: Maintain nodes names
          question_description: The names of the nodes. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_maintain_nodes_batch_size
          question_name: Maintain nodes batch size
          question_description: How many workers are out of service at a time. A control-plane node always goes
            alone. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_maintain_nodes_skip_checks
          question_name: Maintain nodes skip checks
          question_description: The ids of preconditions that are not to stop the change. Blank means as in the
            inventory.
          type: text
          required: false
  - name: OpenShift merge_reports
    description: Merge the reports of several jobs
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/merge_reports.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    ask_job_slice_count_on_launch: true
  - name: OpenShift nodepools
    description: Make node pools match their list
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_change_credentials }}'
    playbook: playbooks/nodepools.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: nodepools
      description: ''
      spec:
        - variable: survey_nodepool_replace_pool
          question_name: Nodepool replace pool
          question_description: With it, the role nodepool_replace runs. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_nodepool_replace_name
          question_name: Nodepool replace name
          question_description: The name of the pool that takes its place. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_nodepool_replace_instance_type
          question_name: Nodepool replace instance type
          question_description: The new pool's VM size. Defaults to the old one's. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_nodepool_replace_undo
          question_name: Nodepool replace undo
          question_description: Whether to take an unfinished replacement back. Blank means as in the inventory.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          required: false
        - variable: survey_nodepool_replace_allow_unmanaged_pods
          question_name: Nodepool replace allow unmanaged pods
          question_description: Whether to evict pods that no controller makes again. Blank means as in the inventory.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          required: false
        - variable: survey_nodepool_replace_allow_local_data
          question_name: Nodepool replace allow local data
          question_description: Whether the data in emptyDir volumes, hostPath volumes and local PersistentVolumes
            may be lost. The platform's scratch space needs no waiver. Blank means as in the inventory.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          required: false
        - variable: survey_nodepool_replace_allow_unmanaged_pods_namespaces
          question_name: Nodepool replace allow unmanaged pods namespaces
          question_description: The namespaces in which to evict such pods. A name may be a pattern, as in dev-*.
            Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_nodepool_replace_allow_local_data_namespaces
          question_name: Nodepool replace allow local data namespaces
          question_description: The namespaces whose local data may be lost. A name may be a pattern, as in dev-*.
            Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_nodepool_upgrade_version
          question_name: Nodepool upgrade version
          question_description: With it, the role nodepool_upgrade runs. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_nodepool_upgrade_pools
          question_name: Nodepool upgrade pools
          question_description: The pools in order, the canary first. Defaults to the list's or, with no list, to
            all from the smallest up. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_nodepool_upgrade_agree_to_version_gates
          question_name: Nodepool upgrade agree to version gates
          question_description: Whether to give the agreements that ROSA asks for before some upgrades. Set it for
            one run, since it agrees to every gate. Blank means as in the inventory.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          required: false
        - variable: survey_nodepools_prune
          question_name: Nodepools prune
          question_description: Whether to delete the pools that are not listed and that nodepools_owner created.
            Blank means as in the inventory.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          required: false
        - variable: survey_nodepools_soak_seconds
          question_name: Nodepools soak seconds
          question_description: How long workloads run on changed nodes before the health gate looks. Blank means
            as in the inventory.
          type: text
          required: false
        - variable: survey_nodepools_skip_checks
          question_name: Nodepools skip checks
          question_description: The ids of preconditions that are not to stop the change. Blank means as in the
            inventory.
          type: text
          required: false
        - variable: survey_nodepools_wait_timeout
          question_name: Nodepools wait timeout
          question_description: The seconds to wait for each stage, and for each pool's upgrade. Blank means as
            in the inventory.
          type: text
          required: false
  - name: OpenShift private_cluster
    description: Private HyperShift clusters on Azure
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_change_credentials + runbook_new_cluster_credentials }}'
    playbook: playbooks/private_cluster.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: private_cluster
      description: ''
      spec:
        - variable: survey_private_cluster_skip_checks
          question_name: Private cluster skip checks
          question_description: The ids of preconditions that are not to stop the change. Blank means as in the
            inventory.
          type: text
          required: false
        - variable: survey_private_cluster_wait_timeout
          question_name: Private cluster wait timeout
          question_description: The seconds that each step may wait. Blank means as in the inventory.
          type: text
          required: false
  - name: OpenShift private_cluster_destroy
    description: Destroy private HyperShift clusters
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_destroy_credentials }}'
    playbook: playbooks/private_cluster_destroy.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: private_cluster_destroy
      description: ''
      spec:
        - variable: survey_private_cluster_confirm_destroy
          question_name: Private cluster confirm destroy
          question_description: The cluster's name, repeated. Without it nothing is destroyed. Blank means as in
            the inventory.
          type: text
          required: false
        - variable: survey_private_cluster_wait_timeout
          question_name: Private cluster wait timeout
          question_description: The seconds that each step may wait. Blank means as in the inventory.
          type: text
          required: false
  - name: OpenShift production
    description: Check every cluster, then change a canary and batches
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_change_credentials + runbook_new_cluster_credentials + runbook_bmc_credentials
      }}'
    playbook: playbooks/production.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: true
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    ask_job_slice_count_on_launch: true
    survey_enabled: true
    survey_spec:
      name: production
      description: ''
      spec:
        - variable: openshift_limit
          question_name: Limit
          question_description: A host pattern. Unlike the job's own limit, it works with slices. Blank means all
            hosts.
          type: text
          required: false
        - variable: survey_production_canary
          question_name: Production canary
          question_description: The hosts that have to be changed and found healthy first, as a pattern. They are
            judged even if they have nothing to change. Defaults to the first host that has a change planned. Blank
            means as in the inventory.
          type: text
          required: false
        - variable: survey_production_batch_size
          question_name: Production batch size
          question_description: How many clusters change at a time after that, as a number or a share. Blank means
            as in the inventory.
          type: text
          required: false
        - variable: survey_production_max_failures
          question_name: Production max failures
          question_description: How many clusters may fail, in the preflight or later, before no more are changed.
            A failed canary always stops the rest. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_production_fail_on
          question_name: Production fail on
          question_description: The status of a finding from which on a changed cluster counts as failed. Blank
            means as in the inventory.
          type: multiplechoice
          choices:
            - warn
            - unknown
            - fail
            - never
          required: false
  - name: OpenShift remove_nodes
    description: Remove workers, or replace them under their old names
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_destroy_credentials + runbook_bmc_credentials }}'
    playbook: playbooks/remove_nodes.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: remove_nodes
      description: ''
      spec:
        - variable: survey_remove_nodes_names
          question_name: Remove nodes names
          question_description: The names of the nodes. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_remove_nodes_confirm
          question_name: Remove nodes confirm
          question_description: The cluster's name, repeated. Check mode needs it too. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_remove_nodes_replace
          question_name: Remove nodes replace
          question_description: Whether to install each node again in the same run, from its entry among the hosts
            of add_nodes. That erases the disks of that machine. Blank means as in the inventory.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          required: false
        - variable: survey_remove_nodes_powered_off
          question_name: Remove nodes powered off
          question_description: The nodes whose machines you have switched off yourself. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_remove_nodes_skip_checks
          question_name: Remove nodes skip checks
          question_description: The ids of preconditions that are not to stop the change. Blank means as in the
            inventory.
          type: text
          required: false
  - name: OpenShift upgrade
    description: Upgrade the control planes and then the pools, a canary first
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials + runbook_change_credentials }}'
    playbook: playbooks/upgrade.yml
    forks: '{{ runbook_forks }}'
    allow_simultaneous: true
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    ask_job_slice_count_on_launch: true
    survey_enabled: true
    survey_spec:
      name: upgrade
      description: ''
      spec:
        - variable: openshift_limit
          question_name: Limit
          question_description: A host pattern. Unlike the job's own limit, it works with slices. Blank means all
            hosts.
          type: text
          required: false
        - variable: survey_cluster_upgrade_accept_risks
          question_name: Cluster upgrade accept risks
          question_description: The risks of a conditional update that you accept, by their names or by a minor
            version in quotes. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_cluster_upgrade_agree_to_version_gates
          question_name: Cluster upgrade agree to version gates
          question_description: The acknowledgements and version gates that you agree to, by their IDs or by a minor
            version in quotes. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_production_canary
          question_name: Production canary
          question_description: The hosts that have to be changed and found healthy first, as a pattern. They are
            judged even if they have nothing to change. Defaults to the first host that has a change planned. Blank
            means as in the inventory.
          type: text
          required: false
        - variable: survey_production_batch_size
          question_name: Production batch size
          question_description: How many clusters change at a time after that, as a number or a share. Blank means
            as in the inventory.
          type: text
          required: false
        - variable: survey_production_max_failures
          question_name: Production max failures
          question_description: How many clusters may fail, in the preflight or later, before no more are changed.
            A failed canary always stops the rest. Blank means as in the inventory.
          type: text
          required: false
controller_workflows:
  - name: OpenShift rollout
    description: Plan, approve, canary, rollout, audit, report
    organization: '{{ runbook_organization }}'
    notification_templates_approvals: '{{ runbook_approval_notifications }}'
    ask_limit_on_launch: false
    survey_enabled: true
    survey_spec:
      name: production
      description: ''
      spec:
        - variable: openshift_limit
          question_name: Limit
          question_description: A host pattern. Unlike the job's own limit, it works with slices. Blank means all
            hosts.
          type: text
          required: false
        - variable: survey_production_canary
          question_name: Production canary
          question_description: The hosts that have to be changed and found healthy first, as a pattern. They are
            judged even if they have nothing to change. Defaults to the first host that has a change planned. Blank
            means as in the inventory.
          type: text
          required: false
        - variable: survey_production_batch_size
          question_name: Production batch size
          question_description: How many clusters change at a time after that, as a number or a share. Blank means
            as in the inventory.
          type: text
          required: false
        - variable: survey_production_max_failures
          question_name: Production max failures
          question_description: How many clusters may fail, in the preflight or later, before no more are changed.
            A failed canary always stops the rest. Blank means as in the inventory.
          type: text
          required: false
        - variable: survey_production_fail_on
          question_name: Production fail on
          question_description: The status of a finding from which on a changed cluster counts as failed. Blank
            means as in the inventory.
          type: multiplechoice
          choices:
            - warn
            - unknown
            - fail
            - never
          required: false
    simplified_workflow_nodes:
      - identifier: plan
        unified_job_template: OpenShift production
        job_slice_count: '{{ runbook_slices }}'
        extra_data:
          report_artifact: plan
        success_nodes:
          - plan_summary
        job_type: check
        diff_mode: true
      - identifier: plan_summary
        unified_job_template: OpenShift merge_reports
        job_slice_count: 1
        extra_data:
          report_artifact: plan_summary
          report_print: true
          report_merge:
            - artifact:plan
        success_nodes:
          - approval
      - identifier: approval
        approval_node:
          name: Approve the plan
          description: The job plan_summary shows the plan on one page.
          timeout: 86400
        success_nodes:
          - canary
      - identifier: canary
        unified_job_template: OpenShift production
        job_slice_count: 1
        extra_data:
          report_artifact: canary
          openshift_approved_plan: artifact:plan
          production_stage: canary
        success_nodes:
          - rollout
        failure_nodes:
          - report_of_failure
      - identifier: rollout
        unified_job_template: OpenShift production
        job_slice_count: '{{ runbook_slices }}'
        extra_data:
          report_artifact: rollout
          openshift_approved_plan: artifact:plan
          production_stage: rollout
        success_nodes:
          - audit
        failure_nodes:
          - report_of_failure
      - identifier: audit
        unified_job_template: OpenShift audit
        job_slice_count: '{{ runbook_slices }}'
        extra_data:
          report_artifact: audit
        success_nodes:
          - report
        failure_nodes:
          - report_of_failure
      - identifier: report
        unified_job_template: OpenShift merge_reports
        job_slice_count: 1
        extra_data:
          report_artifact: report
          report_print: true
          report_merge:
            - artifact:canary
            - artifact:rollout
            - artifact:audit
      - identifier: report_of_failure
        unified_job_template: OpenShift merge_reports
        job_slice_count: 1
        extra_data:
          report_artifact: report_of_failure
          report_print: true
          report_merge_if_present:
            - artifact:canary
            - artifact:rollout
            - artifact:audit
          runbook_after_failure: true
controller_schedules:
  - name: OpenShift nightly audit
    organization: '{{ runbook_organization }}'
    unified_job_template: OpenShift audit
    rrule: '{{ runbook_audit_rrule }}'
    extra_data:
      report_print: true
