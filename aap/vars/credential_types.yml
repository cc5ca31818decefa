---
# AAP's own types for Azure and for a Kubernetes token work as they are.
controller_credential_types:
  - name: OpenShift kubeconfig
    description: One file for all clusters. Each host names its own with openshift_context.
    kind: cloud
    inputs:
      fields:
        - {id: kubeconfig, label: Kubeconfig, type: string, secret: true, multiline: true}
      required: [kubeconfig]
    injectors:
      file:
        template: !unsafe "{{ kubeconfig }}"
      env:
        K8S_AUTH_KUBECONFIG: !unsafe "{{ tower.filename }}"

  - name: HyperShift management cluster
    description: Hosts choose among several management clusters with openshift_management_context.
    kind: cloud
    inputs:
      fields:
        - {id: kubeconfig, label: Kubeconfig, type: string, secret: true, multiline: true}
      required: [kubeconfig]
    injectors:
      file:
        template: !unsafe "{{ kubeconfig }}"
      env:
        RUNBOOK_MANAGEMENT_KUBECONFIG: !unsafe "{{ tower.filename }}"

  - name: ACM hub
    description: For finding the clusters on a hub, and for reaching them through it.
    kind: cloud
    inputs:
      fields:
        - {id: kubeconfig, label: Kubeconfig, type: string, secret: true, multiline: true}
      required: [kubeconfig]
    injectors:
      file:
        template: !unsafe "{{ kubeconfig }}"
      env:
        RUNBOOK_HUB_KUBECONFIG: !unsafe "{{ tower.filename }}"

  - name: Red Hat pull secret
    description: For a new ARO HCP cluster, and for Kata.
    kind: cloud
    inputs:
      fields:
        - {id: pull_secret, label: Pull secret, type: string, secret: true, multiline: true}
      required: [pull_secret]
    injectors:
      file:
        template: !unsafe "{{ pull_secret }}"
      extra_vars:
        aro_hcp_cluster_pull_secret: !unsafe "{{ tower.filename }}"
        kata_pull_secret: !unsafe "{{ tower.filename }}"

  - name: OpenShift Cluster Manager
    description: A Red Hat service account, for ROSA.
    kind: cloud
    inputs:
      fields:
        - {id: client_id, label: Client ID, type: string}
        - {id: client_secret, label: Client secret, type: string, secret: true}
      required: [client_id, client_secret]
    injectors:
      env:
        OCM_CLIENT_ID: !unsafe "{{ client_id }}"
        OCM_CLIENT_SECRET: !unsafe "{{ client_secret }}"

  - name: Private cluster secrets
    description: What a new private cluster needs.
    kind: cloud
    inputs:
      fields:
        - {id: pull_secret, label: Pull secret, type: string, secret: true, multiline: true}
        - {id: signing_key, label: The OIDC issuer's private key, type: string, secret: true, multiline: true}
      required: [pull_secret, signing_key]
    injectors:
      file:
        template.pull_secret: !unsafe "{{ pull_secret }}"
        template.signing_key: !unsafe "{{ signing_key }}"
      extra_vars:
        private_cluster_pull_secret: !unsafe "{{ tower.filename.pull_secret }}"
        private_cluster_signing_key: !unsafe "{{ tower.filename.signing_key }}"

  - name: BMC account
    description: For the inventory to use in add_nodes_defaults.
    kind: cloud
    inputs:
      fields:
        - {id: username, label: User name, type: string}
        - {id: password, label: Password, type: string, secret: true}
      required: [username, password]
    injectors:
      extra_vars:
        bmc_username: !unsafe "{{ username }}"
        bmc_password: !unsafe "{{ password }}"
