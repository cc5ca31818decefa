# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The hosts to add, from a list, a nodes-config.yaml or a CSV."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from .._core.dicts import Json, present
from .._core.errors import InputError
from .._core.input_files import given_bytes, given_document
from .._core.input_values import about, domain, one_of, text, words
from .._core.text import listing, show
from .._kube_objects.label_options import read_labels, read_taints
from . import addresses, nmstate
from .host_options import METHODS, HostOptions
from .hosts_csv import Sheet, read_sheet

MAX_HOSTS = 500
_HINTS = ("deviceName", "hctl", "model", "vendor", "serialNumber", "wwn", "minSizeGigabytes", "rotational")
_FILE_KEYS = {
    "hostname": "hostname",
    "interfaces": "interfaces",
    "networkConfig": "network_config",
    "rootDeviceHints": "root_device_hints",
}
_IMAGE_KEYS = ("cpuArchitecture", "sshKey", "bootArtifactsBaseURL")


@dataclass(frozen=True)
class Host:
    """`cards` has each interface's name and MAC. `boot` has the settings of its `method`.

    `undeclared` has the IP versions in which the node's address may come from DHCP, and is not among `ips`.
    `expanded` is whether we wrote `network`, from the short settings.
    """

    name: str
    cards: dict[str, str]
    ips: list[str]
    undeclared: frozenset[int]
    dns_names: list[str]
    network: Json | None
    expanded: bool
    hints: Json
    labels: dict[str, str]
    taints: list[Json]
    method: str | None
    boot: Json

    @property
    def macs(self) -> list[str]:
        return list(self.cards.values())

    @property
    def node_ip(self) -> str | None:
        """The address at which it is expected to install and to join."""
        return next((each for each in self.ips if addresses.family(each) not in self.undeclared), None)

    def install_settings(self) -> Json:
        """For a plan: the disk that gets the system, and the network."""
        return {
            "root_device": show(self.hints) if self.hints else "the installer's choice",
            "network": nmstate.summary(self.network),
        }

    def network_for(self, families: Collection[int]) -> Json | None:
        return nmstate.with_families(self.network, families) if self.network and self.expanded else self.network

    def entry(self, families: Collection[int] = ()) -> Json:
        """In nodes-config.yaml, for a cluster with these IP versions. An image's record has it without any."""
        interfaces = [{"name": name, "macAddress": mac} for name, mac in self.cards.items()]
        fields = {"rootDeviceHints": self.hints or None, "networkConfig": self.network_for(families)}
        return {"hostname": self.name, "interfaces": interfaces, **present(fields)}


def read_hosts(options: HostOptions, *, need_macs: bool = True) -> list[Host]:
    """An entry of `hosts` adds to the entry of the same name in a file."""
    if options["nodes_config"] and options["hosts_csv"]:
        raise InputError("nodes_config and hosts_csv exclude each other", "Give one of them.")
    filed = sheet_of(options).hosts + list(map(_from_file, _file_hosts(options)))
    entries: dict[str, Json] = {}
    for source in (filed, options["hosts"] or []):
        if len(source) > MAX_HOSTS:
            raise InputError(f"There are more than {MAX_HOSTS} hosts", "Add them in several runs.")
        names = [_name(entry) for entry in source]
        _require_distinct("host name", names)
        for name, entry in zip(names, source, strict=True):
            entries[name] = _over(entries.get(name, {}), entry)
    if not entries:
        raise InputError("No host was given", "Give hosts, nodes_config or hosts_csv.")
    hosts = []
    for name, entry in entries.items():
        with about(f"Host {name}"):
            hosts.append(_host(name, entry, options["host_defaults"] or {}, need_macs=need_macs))
    _require_distinct("MAC address", [mac for host in hosts for mac in host.macs])
    _require_distinct("IP address", [ip for host in hosts for ip in host.ips])
    only = named(hosts, options.get("only_hosts"), "only_hosts")
    return [host for host in hosts if not only or host.name in only]


def sheet_of(options: HostOptions) -> Sheet:
    data = given_bytes(options, "hosts_csv")
    return Sheet([], []) if data is None else read_sheet(data, options["hosts_csv_ignore"] or [])


def named(hosts: list[Host], given: list[str] | None, option: str) -> set[str]:
    names = {name.lower().removeprefix("node/") for name in words(given)}
    if unknown := sorted(names - {host.name for host in hosts}):
        raise InputError(f"{option} names {listing(unknown)}, which is not among the hosts", "Correct it.")
    return names


def file_settings(options: HostOptions) -> Json:
    """What a nodes-config.yaml says besides its hosts."""
    document = given_document(options, "nodes_config") or {}
    _require_known(document, ("hosts", *_IMAGE_KEYS, "apiVersion", "kind", "metadata"))
    return {key: text(document[key], key) for key in _IMAGE_KEYS if document.get(key)}


def _file_hosts(options: HostOptions) -> list[Any]:
    found = (given_document(options, "nodes_config") or {}).get("hosts") or []
    if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
        raise InputError("In nodes_config, hosts is not a list of hosts", "Correct the file.")
    return found


def _from_file(entry: Json) -> Json:
    if misplaced := [key for key in _IMAGE_KEYS if key in entry]:
        raise InputError(f"nodes_config has {listing(misplaced)} under a host", "Move that to the top of the file.")
    if str(entry.get("role") or "worker").strip().lower() != "worker":
        raise InputError(f"nodes_config asks for the role {entry['role']}", "Only workers can be added. Remove it.")
    _require_known(entry, ("role", *_FILE_KEYS))
    return {ours: entry.get(theirs) for theirs, ours in _FILE_KEYS.items()}


def _require_known(entry: Json, keys: tuple[str, ...]) -> None:
    if unknown := [str(key) for key in entry if key not in keys]:
        raise InputError(
            f"nodes_config has the key {listing(unknown)}, which OpenShift does not know",
            f"It knows {listing(keys, 9)}.",
        )


def _name(entry: Json) -> str:
    if not (name := text(entry.get("hostname"), "hostname")):
        raise InputError("A host has no hostname", "Give each one. Certificates are approved by that name.")
    return domain(name, "hostname")


def _require_distinct(what: str, values: list[str]) -> None:
    if twice := [value for value, times in Counter(values).items() if times > 1]:
        raise InputError(f"The {what} {listing(twice)} is given twice", "Correct the hosts.")


def _over(below: Json, above: Json) -> Json:
    """Settings that are mappings are merged, one level deep."""
    merged = present(below)
    for key, value in present(above).items():
        mergeable = key in (*METHODS, "labels") and key in merged
        merged[key] = present(merged[key]) | present(value) if mergeable else value
    return merged


def _host(name: str, own: Json, defaults: Json, *, need_macs: bool) -> Host:
    methods = [each for each in METHODS if own.get(each) is not None] or [
        each for each in ("vsphere", "nutanix") if defaults.get(each)
    ]
    if len(methods) > 1:
        raise InputError(f"{' and '.join(methods)} exclude each other", "Give it one way to boot.")
    config = nmstate.read_network_config(own.get("network_config"))
    if config and (short := [key for key in nmstate.SHORT if own.get(key)]):
        raise InputError(f"network_config and {listing(short)} exclude each other", "Put all in network_config.")
    # A shared gateway is not for a host that has DHCP.
    static = any("/" in each for each in words(own.get("ips")))
    entry = _over(defaults if static else defaults | {"gateway": None}, own)
    cards = _cards(entry, config)
    if need_macs and not cards:
        raise InputError("no MAC address was given", "Give mac.")
    if cards and config:
        nmstate.check(config, cards)
    given = [str(addresses.interface(each).ip) for each in words(entry.get("ips"))]
    declared = given + nmstate.routed_ips(config)
    automatic = nmstate.automatic_families(config) if config else set(nmstate.FAMILIES)
    return Host(
        name=name,
        cards=cards,
        ips=list(dict.fromkeys(declared + nmstate.static_ips(config))),
        undeclared=frozenset(automatic - set(map(addresses.family, declared))),
        dns_names=[domain(each, "dns_names") for each in words(entry.get("dns_names"))],
        network=config or (nmstate.expand(entry, cards) if cards else None),
        expanded=not config,
        hints=_hints(entry.get("root_device_hints") or {}),
        labels=read_labels(entry.get("labels") or {}),
        taints=read_taints(entry.get("taints") or []),
        method=methods[0] if methods else None,
        boot={key: value for key, value in entry[methods[0]].items() if value not in (None, "")} if methods else {},
    )


def _cards(entry: Json, config: Json | None) -> dict[str, str]:
    listed = entry.get("interfaces") or []
    if not isinstance(listed, list):
        raise InputError("interfaces is not a list", "Give each with its name and its macAddress.")
    if listed and entry.get("mac"):
        raise InputError("mac and interfaces exclude each other", "Give one of them.")
    if not all(isinstance(each, dict) and each.get("name") and each.get("macAddress") for each in listed):
        raise InputError("an interface lacks its name or its macAddress", "Give both.")
    macs = [addresses.mac(each["macAddress"]) for each in listed] or addresses.macs(entry.get("mac"))
    _require_distinct("MAC address", macs)
    _require_distinct("interface name", names := [text(each["name"], "name") for each in listed])
    return dict(zip(names, macs, strict=True)) if listed else nmstate.name_cards(macs, config)


def _hints(given: Any) -> Json:
    """The first disk that matches is overwritten."""
    if not isinstance(given, dict):
        raise InputError("root_device_hints is not a mapping", "Give it as in {deviceName: /dev/sda}.")
    hints = {
        one_of("a root device hint", *_HINTS)(str(key).replace("_", "")): value for key, value in present(given).items()
    }
    for key, value in hints.items():
        if key == "minSizeGigabytes" and re.fullmatch(r"[0-9]{1,9}", str(value).strip()):
            hints[key] = int(value)
        elif key == "rotational" and str(value).strip().lower() in ("true", "false", "yes", "no"):
            hints[key] = boolean(str(value).strip())
        elif key in _HINTS[-2:]:
            raise InputError(
                f"{key} cannot be '{value}'", "Give a whole number." if key != "rotational" else "Give true or false."
            )
        elif not isinstance(value, str):
            raise InputError(f"YAML read the hint {key} as the number {value}", "Put it in quotes.")
        else:
            hints[key] = value.strip()
    if not re.fullmatch(r"/dev/(disk/by-path/)?[^/]+", hints.get("deviceName", "/dev/any")):
        raise InputError(f"deviceName cannot be {hints['deviceName']}", "Give /dev/<name> or /dev/disk/by-path/<name>.")
    return hints
