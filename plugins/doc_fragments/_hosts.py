# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The hosts that are to become nodes, and the program that makes their image."""

from __future__ import annotations

_HOSTS = r"""
options:
  nodes_config:
    description: An existing C(nodes-config.yaml) with the hosts.
    type: path
  hosts_csv:
    description: Or a CSV with a row of titles, of which a host name and a MAC are needed. It also knows IP, netmask
      or prefix, gateway, DNS, VLAN, bond, BMC, root disk and role. Any other column is named in a warning, or is
      refused if it seems to hold a disk, an address, a role or a network setting.
    type: path
  hosts_csv_ignore:
    description: The titles of columns in O(hosts_csv) that are not to be read, warned of or refused.
    type: list
    elements: str
    default: []
  only_hosts:
    description: The names of the hosts to work on. The others are left out. Without it, all hosts count.
    type: list
    elements: str
    default: []
    version_added: 0.2.0
  hosts:
    description: The hosts, at most 500. An entry adds to the one of the same name in a file.
    type: list
    elements: dict
    suboptions:
      hostname:
        description: The node's name, of at most 63 characters with its domain.
        type: str
        required: true
        aliases: [name]
      mac:
        description: The MAC address, or a list of them with the boot card's first. Any case and separator.
        type: raw
        aliases: [macs]
      interfaces:
        description: Or the cards by name, as in C(nodes-config.yaml).
        type: list
        elements: dict
        suboptions:
          name:
            description: The card's name in the NMState.
            type: str
            required: true
          macAddress:
            description: Its MAC address.
            type: raw
            required: true
            aliases: [mac]
      ips:
        description: The host's addresses. One with a prefix length is set statically, and one without is expected from
          DHCP. On a dual-stack cluster give one of each IP version, as the serving certificate is checked by them.
        type: list
        elements: str
        aliases: [ip]
      dns_names:
        description: Names besides the host's own that its serving certificate may have.
        type: list
        elements: str
      network_config:
        description: NMState, as a mapping, as text or as the path of a file, in place of the short settings.
        type: raw
        aliases: [networkConfig]
"""
_DEFAULTS = r"""
  host_defaults:
    description: Settings for every host that does not give its own, such as the BMCs' user. With C(vsphere) or
      C(nutanix) here, a host that names no way to boot is the VM of its name.
    type: dict
    suboptions:
"""
_SHARED = r"""
      gateway:
        description: The default gateway, or one for each IP version.
        type: list
        elements: str
      dns:
        description: The DNS servers.
        type: list
        elements: str
      vlan:
        description: A VLAN's number.
        type: raw
      bond:
        description: The mode in which all the cards are bonded, as in V(active-backup) or V(802.3ad).
        type: raw
      root_device_hints:
        description: Which disk gets the system, by C(deviceName), C(hctl), C(model), C(vendor), C(serialNumber),
          C(wwn), C(minSizeGigabytes) or C(rotational). It does not protect the other disks. The install erases the
          partition table of every local disk that has one.
        type: dict
        aliases: [rootDeviceHints]
      labels:
        description: Labels for the node. Others stay.
        type: dict
      taints:
        description: Taints for the node. Others stay.
        type: list
        elements: dict
        suboptions:
          key:
            description: The taint's key.
            type: str
            required: true
          value:
            description: Its value.
            type: raw
          effect:
            description: Its effect.
            type: str
            required: true
      redfish:
        description: The host's BMC.
        type: dict
        suboptions:
          address:
            description: Its name, address or URL.
            type: str
          username:
            description: The user to sign in as.
            type: str
          password:
            description: That user's password.
            type: str
          validate_certs:
            description: Whether to verify the server's certificate. True unless set.
            type: bool
          ca_cert:
            description: The file of the CA that signed it.
            type: path
          system:
            description: The system's ID, if the BMC has several.
            type: str
      vsphere:
        description: The host's VM in vSphere. It needs the package pyvmomi.
        type: dict
        suboptions:
          address:
            description: vCenter's name, address or URL.
            type: str
          username:
            description: The user to sign in as.
            type: str
          password:
            description: That user's password.
            type: str
          validate_certs:
            description: Whether to verify the server's certificate. True unless set.
            type: bool
          ca_cert:
            description: The file of the CA that signed it.
            type: path
          vm:
            description: The VM's name, or the end of its path. Defaults to the host's name.
            type: str
          datastore:
            description: Where the image is put. Defaults to the VM's own.
            type: str
      nutanix:
        description: The host's VM in Nutanix AHV.
        type: dict
        suboptions:
          address:
            description: Prism Central's name, address or URL.
            type: str
          username:
            description: The user to sign in as.
            type: str
          password:
            description: That user's password.
            type: str
          validate_certs:
            description: Whether to verify the server's certificate. True unless set.
            type: bool
          ca_cert:
            description: The file of the CA that signed it.
            type: path
          vm:
            description: The VM's name or UUID. Defaults to the host's name.
            type: str
      oci:
        description: The host's instance in Oracle Cloud. Experimental. It needs the package oci.
        type: dict
        suboptions:
          instance:
            description: The OCID of a Linux virtual machine with UEFI firmware, a paravirtualized boot volume and
              paravirtualized networking. Its boot volume is replaced, and the old one kept.
            type: str
          bucket:
            description: A private bucket for the upload.
            type: str
          config_file:
            description: The SDK's configuration. V(~/.oci/config) unless set.
            type: str
          profile:
            description: The profile in it.
            type: str
          endpoint:
            description: The Core API's address, if not the region's.
            type: str
          storage_endpoint:
            description: Object Storage's address, if not the region's.
            type: str
"""


class ModuleDocFragment:
    DOCUMENTATION = _HOSTS + _SHARED + _DEFAULTS + _SHARED

    OC = r"""
options:
  oc_binary:
    description: The program C(oc), 4.17 or later.
    type: path
    default: oc
  registry_config:
    description: Credentials for the release's registry or its mirror, which C(oc) pulls from on some clusters.
      Defaults to the cluster's pull secret.
    type: path
  registry_config_content:
    description: O(registry_config) as text, for example from Vault.
    type: str
  registry_ca_cert:
    description: The file of that registry's CA.
    type: path
  registry_insecure:
    description: Whether that registry may be reached without TLS or trust.
    type: bool
    default: false
"""
