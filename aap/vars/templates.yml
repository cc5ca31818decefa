---
# Written by `make docs`. Edit tools/aap.py or the roles' argument specs instead.
controller_templates:
  - name: OpenShift add_nodes
    description: Add on-premises nodes from an ISO
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/add_nodes.yml
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_job_slice_count_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: add_nodes
      description: ''
      spec:
        - variable: add_nodes_boot_again
          question_name: Add nodes boot again
          question_description: Hosts whose install has failed, and is to start over. Give it for one run only.
          type: text
          default: ''
          required: false
        - variable: add_nodes_skip_checks
          question_name: Add nodes skip checks
          question_description: The ids of preconditions that are not to stop the change.
          type: text
          default: ''
          required: false
        - variable: add_nodes_wait_timeout
          question_name: Add nodes wait timeout
          question_description: The seconds that each step may wait.
          type: integer
          min: 0
          max: 86400
          default: 4200
          required: true
  - name: OpenShift aro_hcp_lab
    description: ARO HCP node pools and the control-plane boundary
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/aro_hcp_lab.yml
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_job_slice_count_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: aro_hcp_lab
      description: ''
      spec:
        - variable: nodepools_skip_checks
          question_name: Nodepools skip checks
          question_description: The ids of preconditions that are not to stop the change.
          type: text
          default: ''
          required: false
        - variable: nodepools_wait_timeout
          question_name: Nodepools wait timeout
          question_description: The seconds to wait for each stage, and for each pool's upgrade.
          type: integer
          min: 0
          max: 86400
          default: 4200
          required: true
  - name: OpenShift audit
    description: Audit every cluster, and change nothing
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/audit.yml
    allow_simultaneous: true
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_job_slice_count_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: audit
      description: ''
      spec:
        - variable: audit_fail_on
          question_name: Audit fail on
          question_description: The status of a finding from which on the host fails. Defaults to openshift_fail_on,
            or unknown.
          type: multiplechoice
          choices:
            - warn
            - unknown
            - fail
            - never
          default: unknown
          required: true
        - variable: audit_drift
          question_name: Audit drift
          question_description: Whether to compare with the declared state.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          default: 'true'
          required: true
  - name: OpenShift bundle
    description: Pack one archive for a customer
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/bundle.yml
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_job_slice_count_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: bundle
      description: ''
      spec:
        - variable: bundle_dest
          question_name: Bundle dest
          question_description: The archive.
          type: text
          default: runbook-openshift-bundle.tar.gz
          required: true
        - variable: bundle_playbooks
          question_name: Bundle playbooks
          question_description: The playbooks that its guide offers.
          type: text
          default: audit, production
          required: true
        - variable: bundle_python_version
          question_name: Bundle python version
          question_description: The customer's Python, as in 3.12. Defaults to the one that runs Ansible here.
          type: text
          default: ''
          required: false
  - name: OpenShift infra_nodes
    description: Infra nodes on ROSA
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/infra_nodes.yml
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_job_slice_count_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: infra_nodes
      description: ''
      spec:
        - variable: infra_nodes_rollback_on_timeout
          question_name: Infra nodes rollback on timeout
          question_description: Whether a move that does not finish in time is taken back. The pools stay.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          default: 'false'
          required: true
        - variable: infra_nodes_skip_checks
          question_name: Infra nodes skip checks
          question_description: The ids of preconditions that are not to stop the change.
          type: text
          default: ''
          required: false
        - variable: infra_nodes_wait_timeout
          question_name: Infra nodes wait timeout
          question_description: The seconds to wait for the pools, and again for the move.
          type: integer
          min: 0
          max: 86400
          default: 4200
          required: true
  - name: OpenShift lab
    description: Run all four runbooks as a lab
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/lab.yml
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_job_slice_count_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
  - name: OpenShift lab_teardown
    description: Remove what the lab created
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/lab_teardown.yml
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_job_slice_count_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: lab_teardown
      description: ''
      spec:
        - variable: private_cluster_confirm_destroy
          question_name: Private cluster confirm destroy
          question_description: The cluster's name, repeated. Without it nothing is destroyed.
          type: text
          default: ''
          required: false
  - name: OpenShift merge_reports
    description: Merge the reports of several jobs
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/merge_reports.yml
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_job_slice_count_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
  - name: OpenShift nodepools
    description: Make node pools match their list
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/nodepools.yml
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_job_slice_count_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: nodepools
      description: ''
      spec:
        - variable: nodepool_replace_pool
          question_name: Nodepool replace pool
          question_description: With it, the role nodepool_replace runs.
          type: text
          default: ''
          required: false
        - variable: nodepool_replace_name
          question_name: Nodepool replace name
          question_description: The name of the pool that takes its place.
          type: text
          default: ''
          required: false
        - variable: nodepool_replace_instance_type
          question_name: Nodepool replace instance type
          question_description: The new pool's VM size. Defaults to the old one's.
          type: text
          default: ''
          required: false
        - variable: nodepool_replace_undo
          question_name: Nodepool replace undo
          question_description: Whether to take an unfinished replacement back.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          default: 'false'
          required: true
        - variable: nodepool_replace_allow_unmanaged_pods
          question_name: Nodepool replace allow unmanaged pods
          question_description: Whether to evict pods that no controller makes again.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          default: 'false'
          required: true
        - variable: nodepool_replace_allow_local_data
          question_name: Nodepool replace allow local data
          question_description: Whether the data in emptyDir volumes, hostPath volumes and local PersistentVolumes
            may be lost. The platform's scratch space needs no waiver.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          default: 'false'
          required: true
        - variable: nodepool_replace_allow_unmanaged_pods_namespaces
          question_name: Nodepool replace allow unmanaged pods namespaces
          question_description: The namespaces in which to evict such pods. A name may be a pattern, as in dev-*.
          type: text
          default: ''
          required: false
        - variable: nodepool_replace_allow_local_data_namespaces
          question_name: Nodepool replace allow local data namespaces
          question_description: The namespaces whose local data may be lost. A name may be a pattern, as in dev-*.
          type: text
          default: ''
          required: false
        - variable: nodepool_upgrade_version
          question_name: Nodepool upgrade version
          question_description: With it, the role nodepool_upgrade runs.
          type: text
          default: ''
          required: false
        - variable: nodepool_upgrade_pools
          question_name: Nodepool upgrade pools
          question_description: The pools in order, the canary first. Defaults to the list's or, with no list, to
            all from the smallest up.
          type: text
          default: ''
          required: false
        - variable: nodepool_upgrade_agree_to_version_gates
          question_name: Nodepool upgrade agree to version gates
          question_description: Whether to give the agreements that ROSA asks for before some upgrades. Set it for
            one run, since it agrees to every gate.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          default: 'false'
          required: true
        - variable: nodepools_prune
          question_name: Nodepools prune
          question_description: Whether to delete the pools that are not listed and that nodepools_owner created.
          type: multiplechoice
          choices:
            - 'true'
            - 'false'
          default: 'false'
          required: true
        - variable: nodepools_soak_seconds
          question_name: Nodepools soak seconds
          question_description: How long workloads run on changed nodes before the health gate looks.
          type: integer
          min: 0
          max: 86400
          default: 60
          required: true
        - variable: nodepools_skip_checks
          question_name: Nodepools skip checks
          question_description: The ids of preconditions that are not to stop the change.
          type: text
          default: ''
          required: false
        - variable: nodepools_wait_timeout
          question_name: Nodepools wait timeout
          question_description: The seconds to wait for each stage, and for each pool's upgrade.
          type: integer
          min: 0
          max: 86400
          default: 4200
          required: true
  - name: OpenShift private_cluster
    description: Private HyperShift clusters on Azure
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/private_cluster.yml
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_job_slice_count_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: private_cluster
      description: ''
      spec:
        - variable: private_cluster_skip_checks
          question_name: Private cluster skip checks
          question_description: The ids of preconditions that are not to stop the change.
          type: text
          default: ''
          required: false
        - variable: private_cluster_wait_timeout
          question_name: Private cluster wait timeout
          question_description: The seconds that each step may wait.
          type: integer
          min: 0
          max: 86400
          default: 4200
          required: true
  - name: OpenShift private_cluster_destroy
    description: Destroy private HyperShift clusters
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/private_cluster_destroy.yml
    allow_simultaneous: false
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_job_slice_count_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: private_cluster_destroy
      description: ''
      spec:
        - variable: private_cluster_confirm_destroy
          question_name: Private cluster confirm destroy
          question_description: The cluster's name, repeated. Without it nothing is destroyed.
          type: text
          default: ''
          required: false
        - variable: private_cluster_wait_timeout
          question_name: Private cluster wait timeout
          question_description: The seconds that each step may wait.
          type: integer
          min: 0
          max: 86400
          default: 4200
          required: true
  - name: OpenShift production
    description: Check every cluster, then change a canary and batches
    organization: '{{ runbook_organization }}'
    project: '{{ runbook_project }}'
    inventory: '{{ runbook_inventory }}'
    execution_environment: '{{ runbook_execution_environment }}'
    credentials: '{{ runbook_credentials }}'
    playbook: playbooks/production.yml
    allow_simultaneous: true
    ask_job_type_on_launch: true
    ask_limit_on_launch: true
    ask_variables_on_launch: true
    ask_job_slice_count_on_launch: true
    ask_credential_on_launch: true
    ask_diff_mode_on_launch: true
    survey_enabled: true
    survey_spec:
      name: production
      description: ''
      spec:
        - variable: production_canary
          question_name: Production canary
          question_description: The hosts that have to be changed and found healthy first, as a pattern. They are
            judged even if they have nothing to change. Defaults to the first host that has a change planned.
          type: text
          default: ''
          required: false
        - variable: production_batch_size
          question_name: Production batch size
          question_description: How many clusters change at a time after that, as a number or a share.
          type: text
          default: 25%
          required: true
        - variable: production_max_failures
          question_name: Production max failures
          question_description: How many clusters may fail, in the preflight or later, before no more are changed.
            A failed canary always stops the rest.
          type: integer
          min: 0
          max: 86400
          default: 0
          required: true
        - variable: production_fail_on
          question_name: Production fail on
          question_description: The status of a finding from which on a changed cluster counts as failed.
          type: multiplechoice
          choices:
            - warn
            - unknown
            - fail
            - never
          default: unknown
          required: true
controller_workflows:
  - name: OpenShift rollout
    description: Plan, approve, canary, rollout, audit
    organization: '{{ runbook_organization }}'
    ask_limit_on_launch: true
    survey_enabled: true
    survey_spec:
      name: production
      description: ''
      spec:
        - variable: production_canary
          question_name: Production canary
          question_description: The hosts that have to be changed and found healthy first, as a pattern. They are
            judged even if they have nothing to change. Defaults to the first host that has a change planned.
          type: text
          default: ''
          required: false
        - variable: production_batch_size
          question_name: Production batch size
          question_description: How many clusters change at a time after that, as a number or a share.
          type: text
          default: 25%
          required: true
        - variable: production_max_failures
          question_name: Production max failures
          question_description: How many clusters may fail, in the preflight or later, before no more are changed.
            A failed canary always stops the rest.
          type: integer
          min: 0
          max: 86400
          default: 0
          required: true
        - variable: production_fail_on
          question_name: Production fail on
          question_description: The status of a finding from which on a changed cluster counts as failed.
          type: multiplechoice
          choices:
            - warn
            - unknown
            - fail
            - never
          default: unknown
          required: true
    simplified_workflow_nodes:
      - identifier: plan
        unified_job_template: OpenShift production
        job_slice_count: '{{ runbook_slices }}'
        extra_data:
          report_artifact: plan
        job_type: check
        diff_mode: true
        success_nodes:
          - approval
      - identifier: approval
        approval_node:
          name: Approve the plan
          description: The plan job's output lists every change.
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
      - identifier: rollout
        unified_job_template: OpenShift production
        job_slice_count: '{{ runbook_slices }}'
        extra_data:
          report_artifact: rollout
          openshift_approved_plan: artifact:plan
          production_stage: rollout
        success_nodes:
          - audit
      - identifier: audit
        unified_job_template: OpenShift audit
        job_slice_count: '{{ runbook_slices }}'
        extra_data:
          report_artifact: audit
        success_nodes:
          - report
      - identifier: report
        unified_job_template: OpenShift merge_reports
        job_slice_count: 1
        extra_data:
          report_artifact: report
          report_merge:
            - artifact:canary
            - artifact:rollout
            - artifact:audit
