# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A host's network: short settings written out as NMState, and NMState checked against the host's cards."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from .._core.dicts import Json, dig
from .._core.errors import InputError
from .._core.input_files import given_document, parse
from .._core.input_values import one_of, text, words
from .._core.shapes import Maybe, misfit
from .._core.text import listing
from . import addresses

SHORT = ("gateway", "dns", "vlan", "bond")
FAMILIES = (4, 6)
_DEFAULT_ROUTES = {4: "0.0.0.0/0", 6: "::/0"}
# With both, the router's advertisement decides between DHCPv6 and SLAAC.
_AUTOMATIC = {4: {"enabled": True, "dhcp": True}, 6: {"enabled": True, "dhcp": True, "autoconf": True}}
_MODES = ("active-backup", "802.3ad", "balance-rr", "balance-xor", "broadcast", "balance-tlb", "balance-alb")
_MODE_NAMES = {"lacp": "802.3ad", "4": "802.3ad", "1": "active-backup", "true": "active-backup", "yes": "active-backup"}
_NONE = ("", "no", "false", "none", "-", "n/a")
_MAX_NAME = 15
# The names that systemd derives from a card's place in the machine.
_PREDICTABLE = re.compile(r"en[PXabcdiopsuvx]")
_ADDRESSES = Maybe({"address": Maybe([{"ip": str}])})
_BOND = Maybe(dict.fromkeys(["port", "ports", "slaves"], Maybe([str])))
_SHAPE = {
    "interfaces": [{"name": str, "ipv4": _ADDRESSES, "ipv6": _ADDRESSES, "link-aggregation": _BOND}],
    "routes": Maybe({"config": Maybe([dict])}),
    "dns-resolver": Maybe({"config": Maybe({"server": Maybe([str])})}),
}


def read_network_config(value: Any) -> Json | None:
    """A mapping, its text, or the path of its file."""
    if not value or isinstance(value, dict):
        config = value or None
    elif "\n" in str(value).strip():
        config = parse(str(value).encode(), "network_config")
    else:
        config = given_document({"network_config": str(value)}, "network_config")
    if config and (where := misfit(config, _SHAPE)):
        raise InputError(
            f"network_config is not NMState (see {where})", "It needs a list 'interfaces', each with a name."
        )
    return config


def cards_of(config: Json | None) -> list[Json]:
    return [each for each in dig(config, "interfaces") or [] if each.get("type") == "ethernet"]


def name_cards(macs: list[str], config: Json | None) -> dict[str, str]:
    """A name for each MAC: the one that the NMState gives it, or else one of ours. The host goes by the MAC."""
    cards = cards_of(config)
    named = {addresses.mac(each["mac-address"]): each["name"] for each in cards if "mac-address" in each}
    if len(cards) == len(macs) == 1 and not named:
        named = {macs[0]: cards[0]["name"]}
    return {str(named.get(mac, f"eth{index}")): mac for index, mac in enumerate(macs)}


def check(config: Json, cards: dict[str, str]) -> None:
    """The booted host finds a card by the host's list, by the kernel's own name for it, or by its MAC address."""
    declared = {each["name"]: each for each in config["interfaces"]}
    for name in dict.fromkeys([*(each["name"] for each in cards_of(config)), *_ports(config)]):
        card, own = declared.get(name, {"type": "ethernet"}), cards.get(name)
        mac = addresses.mac(card["mac-address"]) if "mac-address" in card else None
        if own and mac in (None, own):
            continue
        found_by_itself = _PREDICTABLE.match(name) or (mac and card.get("identifier") == "mac-address")
        if own or (card.get("type") == "ethernet" and not found_by_itself):
            raise InputError(
                f"network_config has a card {name} that is not one of the host's ({listing(cards.values())})",
                "Give it the mac-address of one of those, or the name that the kernel gives it, such as eno2.",
            )


def _ports(config: Json) -> list[str]:
    bonds = [each.get("link-aggregation") or {} for each in config["interfaces"]]
    return [port for bond in bonds for key in ("port", "ports", "slaves") for port in bond.get(key) or []]


def summary(config: Json | None) -> str:
    """In one line, for a plan."""
    if not config:
        return "DHCP"
    parts = ["DHCP"] if automatic_families(config) else []
    for each in config["interfaces"]:
        static = [address for version in FAMILIES for address in dig(each, f"ipv{version}", "address") or []]
        parts += [f"{address['ip']}/{address.get('prefix-length')}" for address in static]
        if mode := dig(each, "link-aggregation", "mode"):
            parts.append(f"bond {mode}")
        if vlan := dig(each, "vlan", "id"):
            parts.append(f"VLAN {vlan}")
    routes = [each for each in dig(config, "routes", "config") or [] if each.get("next-hop-address")]
    parts += [
        f"gateway {each['next-hop-address']}" for each in routes if each.get("destination") in _DEFAULT_ROUTES.values()
    ]
    if servers := dig(config, "dns-resolver", "config", "server"):
        parts.append(f"DNS {' '.join(servers)}")
    return " ".join(parts) or "no address"


def static_ips(config: Json | None) -> list[str]:
    return [ip for each in dig(config, "interfaces") or [] for version in FAMILIES for ip in _static(each, version)]


def routed_ips(config: Json | None) -> list[str]:
    """The static addresses of the interfaces that have a default route, which is where a node takes its own from."""
    routes = dig(config, "routes", "config") or []
    defaults = [(dig(each, "destination"), dig(each, "next-hop-interface")) for each in routes]
    return [
        ip
        for each in dig(config, "interfaces") or []
        for version in FAMILIES
        if (_DEFAULT_ROUTES[version], each["name"]) in defaults
        for ip in _static(each, version)
    ]


def automatic_families(config: Json) -> set[int]:
    """The IP versions in which some interface takes an address from DHCP or from a router."""
    return {
        version
        for version in FAMILIES
        for settings in _enabled(config, version)
        if any(boolean(settings.get(key), strict=False) for key in ("dhcp", "autoconf"))
    }


def unreachable_dns(config: Json | None) -> list[str]:
    """The DNS servers whose IP version is off on every interface."""
    servers = map(str, dig(config, "dns-resolver", "config", "server") or [])
    return [each for each in servers if not _enabled(config, addresses.family(each))]


def with_families(expanded: Json, families: Collection[int]) -> Json:
    """What `expand` wrote, with DHCP in each of these IP versions for which the host has no static address."""
    *below, top = expanded["interfaces"]
    added = {f"ipv{each}": _AUTOMATIC[each] for each in families if not top[f"ipv{each}"]["enabled"]}
    return expanded | {"interfaces": [*below, top | added]}


def _static(interface: Json, version: int) -> list[str]:
    listed = dig(interface, f"ipv{version}", "address") or []
    return [str(addresses.interface(str(dig(each, "ip"))).ip) for each in listed]


def _enabled(config: Json | None, version: int) -> list[Json]:
    """The settings of each interface that has this IP version on."""
    found = (each.get(f"ipv{version}") for each in dig(config, "interfaces") or [])
    return [each for each in found if isinstance(each, dict) and boolean(each.get("enabled", True), strict=False)]


def expand(host: Json, cards: dict[str, str]) -> Json | None:
    """None for a host that only uses DHCP. An address without a prefix length is the one that DHCP will give."""
    static = [addresses.interface(each) for each in words(host.get("ips")) if "/" in each]
    gateways = [addresses.interface(each).ip for each in words(host.get("gateway"))]
    servers = [str(addresses.interface(each).ip) for each in words(host.get("dns"))]
    bond, vlan = (text(host.get(key), key).lower() for key in ("bond", "vlan"))
    if gateways and not static:
        raise InputError("a gateway was given, but no address with a prefix length", "Give ip as in 192.0.2.10/24.")
    if not static and not servers and bond in _NONE and vlan in _NONE:
        return None

    layers = [{"name": name, "type": "ethernet", "state": "up", "mac-address": mac} for name, mac in cards.items()]
    top: Json = layers[0]
    if bond not in _NONE:
        layers.append(top := _bond(bond, list(cards)))
    if vlan not in _NONE:
        layers.append(top := _vlan(vlan, top["name"]))
    interfaces: list[Json] = [each | _addressing(static if each is top else None) for each in layers]
    config: Json = {"interfaces": interfaces}
    if servers:
        # NMState refuses a server of one IP version between two of the other.
        first = addresses.family(servers[0])
        servers.sort(key=lambda each: addresses.family(each) != first)
        config["dns-resolver"] = {"config": {"server": servers}}
    for gateway in gateways:
        if not gateway.is_link_local and not any(gateway in each.network and gateway != each.ip for each in static):
            raise InputError(
                f"the gateway {gateway} is not a neighbour of {listing(map(str, static))}", "Correct one of them."
            )
        route = {"destination": _DEFAULT_ROUTES[gateway.version], "next-hop-address": str(gateway)}
        config.setdefault("routes", {"config": []})["config"].append(
            route | {"next-hop-interface": top["name"], "table-id": 254}
        )
    return config


def _bond(mode: str, ports: list[str]) -> Json:
    if len(ports) < 2:
        raise InputError("a bond needs two MAC addresses", "Give both, or no bond.")
    joined = {"mode": one_of("bond", *_MODES)(_MODE_NAMES.get(mode, mode)), "port": ports, "options": {"miimon": 100}}
    return {"name": "bond0", "type": "bond", "state": "up", "link-aggregation": joined}


def _vlan(given: str, base: str) -> Json:
    number = given.removeprefix("vlan").strip().removesuffix(".0")
    if not (re.fullmatch(r"[0-9]{1,4}", number) and 1 <= int(number) <= 4094):
        raise InputError(f"vlan cannot be '{given[:40]}'", "Give a number from 1 to 4094.")
    name = f"{base}.{int(number)}"
    tagged = {"base-iface": base, "id": int(number)}
    return {
        "name": name if len(name) <= _MAX_NAME else f"vlan{int(number)}",
        "type": "vlan",
        "state": "up",
        "vlan": tagged,
    }


def _addressing(static: list[addresses.Interface] | None) -> Json:
    """None for a layer that only carries another."""
    families: Json = {}
    for version in FAMILIES:
        own = [
            {"ip": str(each.ip), "prefix-length": each.network.prefixlen}
            for each in static or []
            if each.version == version
        ]
        if own:
            families[f"ipv{version}"] = {"enabled": True, "dhcp": False, "address": own}
        else:
            families[f"ipv{version}"] = _AUTOMATIC[4] if static == [] and version == 4 else {"enabled": False}
    return families
