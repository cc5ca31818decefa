---
minor_changes:
  - >-
    The waits for a hosted cluster and its pools show the operator's and Azure's own reason. They stop early, with
    the code ``operation_failed``, when waiting cannot help.
  - >-
    New guard. A new hosted cluster stops at ``release_private`` (a release before 4.22 that is not Public), ``release_supported``
    (the operator does not support the release), ``cluster_ranges`` (overlapping address ranges) and ``external_dns``
    (a public API whose name no external-dns serves; also on a change to PublicAndPrivate). Override each with ``skip_checks``.
  - >-
    New guard. A change of ``release_image`` on a running cluster stops at ``release_downgrade``, ``upgrade_path``
    (a jump over a minor release, an update that the channel does not offer, or a digest or tag whose version is
    not known) and ``upgrade_ready``. Override each with ``skip_checks``.
  - >-
    New guard. A task that adds nodes to a HyperShift cluster on Azure stops at ``encryption_at_host`` if the subscription
    has not registered that feature. ``hosted_cluster`` now also has the checks ``quota`` and ``size_available``.
    Override each with ``skip_checks``.
  - >-
    New guard. ``oidc_issuer`` stops a run if the issuer publishes the signing key without the ``kid`` that the
    cluster's tokens carry. Override it with ``skip_checks``.
bugfixes:
  - >-
    ``hosted_cluster`` no longer fails the check ``write_accepted`` when the operator updates the cluster's status
    during the preflight.
  - >-
    ``hosted_cluster`` no longer waits for ever at "upgrading" when the release is given by a tag, and no longer
    warns that a pool keeps its release when only the image's name differs.
  - >-
    A new or upgraded HyperShift pool is no longer reported as failed while its first payload is made.
  - >-
    ``etcd_storage_size`` is written in canonical form (``8192Mi`` becomes ``8Gi``), without which the control plane
    never started.
  - >-
    ``network_type: OpenShiftSDN``, which no supported release accepts, and an ``etcd_storage_size`` without a usable
    unit are refused as input.
