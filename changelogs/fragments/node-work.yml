---
minor_changes:
  - >-
    The new modules ``node_drain`` and ``node_drain_info``, and the role and playbook ``maintain_nodes``, drain single nodes
    and put them back in service.
  - >-
    The new module ``node_remove``, and the role and playbook ``remove_nodes``, remove a worker or replace it.
  - >-
    ``nodepool_set`` takes ``drain_only`` (in roles: ``nodepool_replace_drain_only``), for pools that another tool owns.
  - >-
    ``node_image``, ``node_boot`` and ``node_join`` take ``only_hosts`` (in roles: ``add_nodes_only_hosts``).
  - >-
    ``lab_teardown`` also switches off and removes the on-premises nodes that ``add_nodes`` has installed, on a host that has
    ``openshift_lab``. To keep them, run it with ``--skip-tags add_nodes``.
  - >-
    ``node_join`` refuses labels that select two custom MachineConfigPools. To go on, put ``one_machine_config_pool`` in
    ``skip_checks``.
bugfixes:
  - >-
    A request is sent again when the server hangs up during the TLS handshake, as happens while an API server restarts.
  - >-
    ``node_join`` waits until a node has settled in its MachineConfigPool, in the new stage ``machine_config``.
  - >-
    The boot record and the certificate requests of a deleted node no longer make ``add_nodes`` wait for a host that is not
    coming.
