---
minor_changes:
  - >-
    ``allow_local_data_namespaces`` and ``allow_unmanaged_pods_namespaces`` (in the role, with the prefix ``nodepool_replace_``)
    accept a loss only in the namespaces that they name.
  - >-
    A blocked drain gives the words of the admission webhook that refuses. The plan warns of application pods that
    tolerate the cordon (``cordon_tolerated``).
  - >-
    New guard. A replacement waits, within ``wait_timeout``, for running Jobs, builds and pipelines, where it used
    to evict them. To evict them, put ``running_jobs`` in ``skip_checks``.
  - >-
    New guard. A replacement does not evict a pod that is annotated ``safe-to-evict: "false"`` or ``karpenter.sh/do-not-disrupt``,
    and stops after ``settle_timeout``. To evict it, put ``do_not_evict`` in ``skip_checks``.
  - >-
    New guard. A replacement stops if a bound local PersistentVolume is on an old node, or if PersistentVolumes
    cannot be listed. To go on, use ``allow_local_data`` for the first, or put ``local_data`` in ``skip_checks``
    for either.
  - >-
    New guard. A replacement or upgrade stops if a virtual machine cannot migrate, or if the dry-run eviction that
    finds this out is not permitted. To go on, put ``vm_migration`` in ``skip_checks``.
  - >-
    New guard. A replacement stops before it creates a pool if a webhook would deny the cordon (``drain_rights``),
    if topology spread would leave a pod Pending for good, or if a pod needs a node label that was set by hand (``pods_fit``).
    To go on, put that id in ``skip_checks``.
bugfixes:
  - >-
    A pool replacement no longer loops on pods that tolerate the cordon, such as ``kas-connection-checker`` from
    OpenShift 4.22.
  - >-
    The platform's scratch volumes, ``emptyDir`` volumes in memory and volumes that a pod declares safe to evict
    no longer need ``allow_local_data``. Lost metrics give the one warning ``metrics_history``.
  - >-
    A replacement gets through CloudNativePG databases, virtual machines that migrate, namespaces that are being
    deleted, a move of the only pool to another zone, and a cluster with one node.
  - >-
    An upgrade is no longer refused for a PodDisruptionBudget that CloudNativePG lifts, or that lacks only Pending
    pods.
  - >-
    A replacement drains once more just before it deletes the old pool, so a node or pod that came during the health
    gate is not lost.
  - >-
    ``pods_fit`` expects KubeVirt's labels on new nodes, leaves out Rook's pinned helpers, only warns when an autoscaler
    or Karpenter may add a node, and is no longer ``deferred`` after a finished replacement.
