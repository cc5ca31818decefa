---
minor_changes:
  - >-
    A ``boot`` change of ``node_boot`` has the keys ``erases`` and ``disks``. The new check ``disks_erased`` warns
    when a machine has several disks or when they are unknown, as for a host that is booted by hand; the verdict
    is then ``warn``. Plans of 0.1.0 still approve the same boot. A new plan stops covering a machine whose disks
    have changed.
  - >-
    New guard. The check ``machine_supported`` stops a run for an OCI instance that is bare metal, runs Windows,
    or lacks UEFI, a paravirtualized boot volume or paravirtualized networking. To override it, put ``machine_supported``
    in ``skip_checks``.
bugfixes:
  - >-
    The plan, the docs and the instructions for manual boots now say that an install erases the partition table
    of every local disk, whatever ``root_device_hints`` says.
  - >-
    ``node_boot`` sets the one-time boot on iDRAC10, uses the standard request on iDRAC9 6.x and 7.x, waits for
    a busy job queue, and no longer restarts a server whose job has failed.
  - >-
    ``node_boot`` waits for a BMC that mounts or ejects with a delay, and no longer puts the image into every drive.
    If an image cannot be attached, it is ejected and its uploaded copy is deleted.
  - >-
    A server whose BMC does not show the one-time boot is powered off and on, so that an interrupted run is no longer
    taken for an install.
  - >-
    Refusals and failed tasks of iLO, Prism Central and OCI show the service's reason and a remedy that fits. Waits
    show the service's progress, and Nutanix tasks and OCI imports are limited only by ``wait_timeout``.
  - >-
    On OCI, ``node_boot`` follows the replacement of the boot volume, starts an instance that was stopped, and accepts
    one that was launched from a boot volume.
  - >-
    ``node_boot`` and ``node_join`` stop at a boot record that a later release wrote, as the other modules do at
    their records, instead of reading it as one of their own.
