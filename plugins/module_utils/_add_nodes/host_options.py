# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options by which `node_image`, `node_boot` and `node_join` all take the same hosts."""

from __future__ import annotations

from typing import TypedDict

from .._core.dicts import Json
from .._kube_objects.label_options import TAINTS_OPTION

METHODS = ("redfish", "vsphere", "nutanix", "oci")

_WORDS = {"type": "list", "elements": "str"}
_SERVER: Json = {
    "address": {"type": "str"},
    "username": {"type": "str"},
    "password": {"type": "str", "no_log": True},
    "validate_certs": {"type": "bool"},
    "ca_cert": {"type": "path"},
}
_OCI = {
    name: {"type": "str"} for name in ("instance", "bucket", "config_file", "profile", "endpoint", "storage_endpoint")
}
_SHARED: Json = {
    "gateway": _WORDS,
    "dns": _WORDS,
    "vlan": {"type": "raw"},
    "bond": {"type": "raw"},
    "root_device_hints": {"type": "dict", "aliases": ["rootDeviceHints"]},
    "labels": {"type": "dict"},
    "taints": TAINTS_OPTION,
    "redfish": {"type": "dict", "options": _SERVER | {"system": {"type": "str"}}},
    "vsphere": {"type": "dict", "options": _SERVER | {"vm": {"type": "str"}, "datastore": {"type": "str"}}},
    "nutanix": {"type": "dict", "options": _SERVER | {"vm": {"type": "str"}}},
    "oci": {"type": "dict", "options": _OCI},
}
_CARD = {"name": {"type": "str", "required": True}, "macAddress": {"type": "raw", "required": True, "aliases": ["mac"]}}
_OWN: Json = {
    "hostname": {"type": "str", "required": True, "aliases": ["name"]},
    "mac": {"type": "raw", "aliases": ["macs"]},
    "interfaces": {"type": "list", "elements": "dict", "options": _CARD},
    "ips": _WORDS | {"aliases": ["ip"]},
    "dns_names": _WORDS,
    "network_config": {"type": "raw", "aliases": ["networkConfig"]},
}
HOST_OPTIONS: Json = {
    "hosts": {"type": "list", "elements": "dict", "options": _OWN | _SHARED},
    "host_defaults": {"type": "dict", "options": _SHARED},
    "nodes_config": {"type": "path"},
    "hosts_csv": {"type": "path"},
    "hosts_csv_ignore": {"type": "list", "elements": "str", "default": []},
    "only_hosts": {"type": "list", "elements": "str", "default": []},
}


class HostOptions(TypedDict):
    hosts: list[Json] | None
    host_defaults: Json | None
    nodes_config: str | None
    hosts_csv: str | None
    hosts_csv_ignore: list[str]
    only_hosts: list[str]
