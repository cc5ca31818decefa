# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A pool's options, which `nodepool` takes once and `nodepool_set` takes for each pool."""

from __future__ import annotations

from textwrap import indent

_POOL = r"""
name:
  description: The pool's name, of at most 15 characters on ARO HCP and ROSA HCP. On HyperShift it is the
    NodePool's, and so one of a kind in its namespace.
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
  description: The pool that this one is to take over from. It supplies the settings that are left out at creation.
    M(runbook.openshift.nodepool_set) then drains and deletes it.
  type: str
kata:
  description: Whether the pool is for Kata. It then has the label C(runbook.openshift/kata=true) and the taint
    C(kata=true:PreferNoSchedule) beside its own, and needs a size with nested virtualisation.
  type: bool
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
    - The OpenShift release, as in V(4.20.8). Raising it replaces the nodes. Not on ROSA Classic.
    - V(latest_patch) is the newest of the pool's minor version, and V(control_plane) the control plane's. Neither
      ever lowers it.
    - A new pool defaults to the version of the cluster's newest pool. If there is none, or that version is no longer
      offered, it gets the control plane's latest patch.
  type: raw
channel_group:
  description: V(stable), V(fast), V(candidate), V(nightly) or V(eus). Defaults to V(stable), or on ROSA HCP to the
    cluster's. Fixed. Not on HyperShift.
  type: str
zone:
  description: The availability zone, as in V(1), V(eastus2-1) or V(us-east-1a). On ROSA HCP it stands for the subnet
    of another pool in that zone. On ROSA Classic a pool without it spans the cluster's zones. Fixed.
  type: raw
subnet:
  description: The subnet's id or, on Azure, its name in the cluster's network. Defaults to the cluster's subnet.
    Fixed.
  type: str
disk_size_gib:
  description: The size of the OS disk. Fixed.
  type: int
disk_type:
  description: On Azure, V(Managed) (the default) or V(Ephemeral). Fixed.
  type: str
disk_storage_type:
  description: On Azure, V(Premium_LRS) (the default), V(StandardSSD_LRS) or V(Standard_LRS). Fixed.
  type: str
disk_encryption_set:
  description: On Azure, the id of a disk encryption set. Fixed.
  type: str
encryption_at_host:
  description: On Azure, whether the VM's host encrypts its disks. Fixed.
  type: bool
auto_repair:
  description: Whether unhealthy nodes are replaced, as they are by default. Fixed on ARO HCP. Not on ROSA Classic.
  type: bool
drain_timeout_minutes:
  description: For how many minutes the service's drain respects a PodDisruptionBudget, up to 10080. V(0) means no
    limit. ROSA Classic does not have this option.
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
  description: Cloud tags to set. Other tags stay, and a null value removes one. Fixed on ROSA. Not on HyperShift.
  type: dict
security_groups:
  description: For ROSA, the ids of up to 10 more security groups. Fixed.
  type: list
  elements: str
spot:
  description: For ROSA, whether the nodes are spot instances. Fixed.
  type: bool
spot_max_price:
  description: The most to pay for a spot instance, in dollars an hour. Defaults to the on-demand price. Fixed.
  type: float
ec2_metadata_http_tokens:
  description: For ROSA HCP, V(required) to allow only IMDSv2, or V(optional). Fixed.
  type: str
max_surge:
  description: For ROSA HCP and HyperShift, the nodes that an upgrade may add, as in V(1) (the default) or V(20%).
  type: raw
max_unavailable:
  description: For ROSA HCP and HyperShift, the nodes that an upgrade may take away, as in V(0) (the default) or V(20%).
  type: raw
tuning_configs:
  description: For ROSA HCP, the names of all of the pool's tuning configs.
  type: list
  elements: str
kubelet_configs:
  description: For ROSA HCP, the names of all of the pool's kubelet configs. A change replaces the nodes.
  type: list
  elements: str
"""
_KATA = r"""
  kata_pull_secret:
    description: The file of the pull secret that M(runbook.openshift.sandboxed_containers) will get. Here it is only
      read. Without it, a new pool for Kata is refused on an ARO HCP cluster that could not pull the operator.
    type: path
  kata_pull_secret_content:
    description: O(kata_pull_secret) as text, for example from Vault.
    type: str
"""
_GATES = r"""
  agree_to_version_gates:
    description: Whether to give the agreements that ROSA asks for before some upgrades. Without it the task quotes
      them, and stops. Set it for one run, since it agrees to every gate. Gates that are only about STS need no
      agreement of yours.
    type: bool
    default: false
"""


class ModuleDocFragment:
    ONE = "options:" + indent(_POOL, "  ") + _KATA + _GATES

    MANY = (
        r"""
options:
  pools:
    description: The pools, at most 200, each with the options of M(runbook.openshift.nodepool).
    type: list
    elements: dict
    required: true
    suboptions:"""
        + indent(_POOL, " " * 6)
        + _KATA
        + _GATES
    )

    GATES = "options:" + _GATES

    HEALTH_GATE = r"""
options:
  soak_seconds:
    description: How long the health gate lets workloads run before it looks.
    type: int
    default: 60
  settle_timeout:
    description: The seconds for which a drain may be blocked, or the health gate may wait for a recovery. A
      running Job, build or pipeline does not count as a block, and has all of O(wait_timeout) to finish.
    type: int
    default: 600
"""

    ALLOW = r"""
options:
  allow_unmanaged_pods:
    description: Whether a drain may evict pods that no controller makes again.
    type: bool
    default: false
  allow_unmanaged_pods_namespaces:
    description: The namespaces in which a drain may evict such pods. A name may be a pattern, as in V(dev-*).
    type: list
    elements: str
    default: []
  allow_local_data:
    description: Whether the data in C(emptyDir) volumes, C(hostPath) volumes and local PersistentVolumes may be lost
      with the nodes that go. Scratch space, such as the platform's or an C(emptyDir) in memory, needs no waiver.
    type: bool
    default: false
  allow_local_data_namespaces:
    description: The namespaces whose local data may be lost. A name may be a pattern, as in V(dev-*).
    type: list
    elements: str
    default: []
"""
