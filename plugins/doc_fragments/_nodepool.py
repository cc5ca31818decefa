# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A pool's options, which `nodepool` takes once and `nodepool_set` takes for each pool."""

from __future__ import annotations

from textwrap import indent

_POOL = r"""
name:
  description: The pool's name, of at most 15 characters.
  type: str
  required: true
state:
  description: Whether the pool is to exist.
  type: str
  choices: [present, absent]
  default: present
owner:
  description:
    - A word that is recorded on a new pool, V(runbook.openshift) by default.
    - Given with C(state=absent), it spares a pool that this owner did not create.
  type: str
replaces:
  description: The pool that this one is to take over from. It supplies the settings that are left out at creation,
    and it is never pruned.
  type: str
instance_type:
  description: The VM size. Needed to create a pool, and fixed from then on.
  type: str
  aliases: [vm_size]
replicas:
  description: The node count. Giving it switches autoscaling off. A new pool needs this or C(autoscaling).
  type: int
autoscaling:
  description: Switches autoscaling on, within these bounds.
  type: dict
  suboptions:
    min:
      description: The fewest nodes.
      type: int
      required: true
    max:
      description: The most nodes.
      type: int
      required: true
version:
  description:
    - The OpenShift release, as in V(4.20.8). Raising it replaces the nodes.
    - A new pool defaults to the version of the cluster's newest pool or, with none, the control plane's latest patch.
  type: raw
channel_group:
  description: V(stable) (the default), V(fast), V(candidate) or V(nightly). Fixed.
  type: str
zone:
  description: The availability zone, as in V(1) or V(eastus2-1). Fixed.
  type: raw
subnet:
  description: The subnet's id, or its name in the cluster's network. Defaults to the cluster's subnet. Fixed.
  type: str
disk_size_gib:
  description: The size of the OS disk. Fixed.
  type: int
disk_type:
  description: For ARO HCP, V(Managed) (the default) or V(Ephemeral). Fixed.
  type: str
disk_storage_type:
  description: For ARO HCP, V(Premium_LRS) (the default), V(StandardSSD_LRS) or V(Standard_LRS). Fixed.
  type: str
disk_encryption_set:
  description: For ARO HCP, the id of a disk encryption set. Fixed.
  type: str
encryption_at_host:
  description: For ARO HCP, whether the VM's host encrypts its disks. Fixed.
  type: bool
auto_repair:
  description: Whether unhealthy nodes are replaced, as they are by default. Fixed on ARO HCP.
  type: bool
drain_timeout_minutes:
  description: How long a drain respects disruption budgets, up to 10080. V(0) is for ever.
  type: int
labels:
  description: All of the pool's node labels; an empty dictionary removes them. With cluster access they are also
    set on, and removed from, the nodes that exist. Labels that the pool never had are not touched.
  type: dict
taints:
  description: All of the pool's taints, at most 50; an empty list removes them. They reach nodes as C(labels) do.
  type: list
  elements: dict
  suboptions:
    key:
      description: The taint's key.
      type: str
      required: true
    value:
      description: The taint's value, empty by default.
      type: raw
    effect:
      description: V(NoSchedule), V(PreferNoSchedule) or V(NoExecute).
      type: str
      required: true
tags:
  description: Cloud tags to set. Other tags stay, and a null value removes one.
  type: dict
"""


class ModuleDocFragment:
    ONE = "options:" + indent(_POOL, "  ")

    MANY = r"""
options:
  pools:
    description: The pools, at most 200, each with the options of M(runbook.openshift.nodepool).
    type: list
    elements: dict
    required: true
    suboptions:""" + indent(_POOL, " " * 6)
