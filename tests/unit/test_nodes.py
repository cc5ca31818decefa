"""Hosts as people list them, and which certificate requests are a host's own."""

import base64
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes import addresses
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.build import obstacle
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.csr import Csr
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.host_options import HOST_OPTIONS
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.hosts import read_hosts
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.image_record import fingerprint
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.join_progress import JoinProgress
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.network import ClusterNetwork
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import InputError
from sandbox.onprem.servers import BOOTSTRAPPER, request_spec

A, B = "52:54:00:12:34:56", "52:54:00:aa:bb:cc"
ROWS = [
    ["Host Name", "MAC 1", "MAC 2", "IP Address", "Netmask", "Gateway", "DNS", "VLAN", "Bond", "BMC", "Notes"],
    [
        "Worker-1",
        A,
        B,
        "192.0.2.11",
        "255.255.255.0",
        "192.0.2.1",
        "192.0.2.53 192.0.2.54",
        "100",
        "LACP",
        "bmc-1",
        "Süd",
    ],
    ["worker-2", "5254.00AA.0002", "", "", "", "", "", "", "no", "", ""],
]
LISTED = [
    {
        "hostname": "worker-1",
        "mac": [A, B],
        "ip": "192.0.2.11/24",
        "gateway": "192.0.2.1",
        "dns": "192.0.2.53,192.0.2.54",
        "vlan": 100,
        "bond": "802.3ad",
        "redfish": {"address": "bmc-1"},
    },
    {"name": "worker-2", "mac": "52-54-00-aa-00-02"},
]


def read(**options):
    checked = ArgumentSpecValidator(HOST_OPTIONS).validate(options)
    assert checked.error_messages == []
    return read_hosts(checked.validated_parameters)


@given(
    st.binary(min_size=5, max_size=5), st.sampled_from(["", ":", "-", ".", " "]), st.sampled_from([1, 2]), st.booleans()
)
def test_a_mac_in_any_case_and_separator(tail, separator, group, upper):
    octets = b"\x52" + tail
    typed = octets.hex(separator, group) if separator else octets.hex()
    assert addresses.macs(f" {typed.upper() if upper else typed} ") == [octets.hex(":")]


@pytest.mark.parametrize("separator", [",", ";", "\t", " , "])
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_a_sheet_gives_the_same_as_a_list(tmp_path, separator, encoding, end):
    lines = ["Rack 12", "", *(separator.join(row) for row in ROWS), separator * 10, ""]
    (tmp_path / "hosts.csv").write_bytes(end.join(lines).encode(encoding))
    assert read(hosts_csv=str(tmp_path / "hosts.csv")) == read(hosts=LISTED)


def test_the_order_of_columns_does_not_matter(tmp_path):
    (tmp_path / "hosts.csv").write_text("\n".join(",".join(reversed(row)) for row in ROWS))
    assert read(hosts_csv=str(tmp_path / "hosts.csv")) == read(hosts=LISTED)


def test_short_settings_become_nmstate():
    bonded, plain = read(hosts=LISTED, host_defaults={"gateway": "192.0.2.99"})
    assert plain.entry() == {
        "hostname": "worker-2",
        "interfaces": [{"name": "eth0", "macAddress": "52:54:00:aa:00:02"}],
    }
    off = {"state": "up", "ipv4": {"enabled": False}, "ipv6": {"enabled": False}}
    static = {"ipv4": {"enabled": True, "dhcp": False, "address": [{"ip": "192.0.2.11", "prefix-length": 24}]}}
    route = {
        "destination": "0.0.0.0/0",
        "next-hop-address": "192.0.2.1",
        "next-hop-interface": "bond0.100",
        "table-id": 254,
    }
    joined = {"mode": "802.3ad", "port": ["eth0", "eth1"], "options": {"miimon": 100}}
    assert bonded.network == {
        "interfaces": [
            {"name": "eth0", "type": "ethernet", "mac-address": A, **off},
            {"name": "eth1", "type": "ethernet", "mac-address": B, **off},
            {"name": "bond0", "type": "bond", "link-aggregation": joined, **off},
            {"name": "bond0.100", "type": "vlan", "vlan": {"base-iface": "bond0", "id": 100}, **off, **static},
        ],
        "dns-resolver": {"config": {"server": ["192.0.2.53", "192.0.2.54"]}},
        "routes": {"config": [route]},
    }


def test_a_nodes_config_takes_a_bmc_from_the_list(tmp_path):
    card = "{name: eno1, type: ethernet, ipv4: {address: [{ip: 192.0.2.7, prefix-length: 24}]}}"
    text = f"hosts:\n- hostname: w\n  role: worker\n  interfaces: [{{name: eno1, macAddress: {A}}}]\n"
    text += f"  networkConfig: {{interfaces: [{card}]}}"
    (tmp_path / "nodes").write_text(text, "utf-8-sig", newline="\r\n")
    extra = {
        "hosts": [{"hostname": "W", "redfish": {"address": "bmc"}}],
        "host_defaults": {"redfish": {"username": "u"}},
    }
    [host] = read(nodes_config=str(tmp_path / "nodes"), **extra)
    assert (host.cards, host.ips, host.boot) == ({"eno1": A}, ["192.0.2.7"], {"address": "bmc", "username": "u"})
    assert "role" not in host.entry()


@pytest.mark.parametrize(
    ("host", "said"),
    [
        ({"mac": 41135086096}, "YAML read a MAC address as the number 41135086096"),
        ({"mac": "5.254E+11"}, "a spreadsheet turned"),
        ({"mac": "01:00:5e:00:00:01"}, "not the MAC address of one network card"),
        ({"mac": None}, "no MAC address"),
        ({"mac": B.upper()}, f"MAC address {B} is given twice"),
        ({"hostname": "Other"}, "host name other is given twice"),
        ({"hostname": "under_score"}, "hostname cannot be"),
        ({"bond": True}, "a bond needs two"),
        ({"vlan": 5000}, "from 1 to 4094"),
        ({"ip": "192.0.2.5", "gateway": "192.0.2.1"}, "no address with a prefix length"),
        ({"ip": "192.0.2.5/24", "gateway": "198.51.100.1"}, "not a neighbour"),
        ({"root_device_hints": {"wwn": 0x5000}}, "YAML read the hint wwn as the number"),
        ({"root_device_hints": {"deviceName": "/dev/disk/by-id/x"}}, "deviceName cannot be"),
        ({"root_device_hints": {"wwnWithExtension": "x"}}, "hint cannot be 'wwnWithExtension'"),
        (
            {"network_config": {"interfaces": [{"name": "a", "type": "ethernet", "mac-address": B}]}},
            "not one of the host's",
        ),
    ],
)
def test_what_the_build_would_refuse(host, said):
    with pytest.raises(InputError) as refusal:
        read(hosts=[{"hostname": "w", "mac": A} | host, {"hostname": "other", "mac": B}])
    assert said in str(refusal.value)


def test_an_unreadable_request_is_nobodys():
    """The API server refuses such a request, so this one cannot be filed in the sandbox."""
    spec = {
        "signerName": "kubernetes.io/kubelet-serving",
        "request": base64.b64encode(b"system:node:worker-1").decode(),
    }
    assert Csr({"metadata": {"name": "x", "uid": "x", "creationTimestamp": ""}, "spec": spec}).node is None


@pytest.mark.parametrize(("minutes", "stage"), [(5, "serving_csr"), (90, "joined")])
def test_a_node_whose_requests_are_gone(minutes, stage):
    created = (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat()
    node = {"metadata": {"creationTimestamp": created}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}}
    assert JoinProgress(read(hosts=LISTED)[0], node, [], None, timedelta(hours=2)).stage()[0] == stage


@pytest.mark.parametrize(
    ("settings", "families", "automatic"),
    [
        ({"dns": "192.0.2.53"}, (4,), ["ipv4"]),
        ({"dns": "192.0.2.53"}, (4, 6), ["ipv4", "ipv6"]),
        ({"vlan": 7, "ip": "192.0.2.5/24"}, (4,), []),
        ({"vlan": 7, "ip": "192.0.2.5/24"}, (4, 6), ["ipv6"]),
        ({"ip": "2001:db8::5/64"}, (6,), []),
        ({"ip": "2001:db8::5/64"}, (4, 6), ["ipv4"]),
    ],
)
def test_short_settings_follow_the_clusters_ip_versions(settings, families, automatic):
    [host] = read(hosts=[{"hostname": "w", "mac": A} | settings])
    *below, top = host.entry(families)["networkConfig"]["interfaces"]
    assert [key for key in ("ipv4", "ipv6") if top[key].get("dhcp")] == automatic
    assert not any(each[key]["enabled"] for each in below for key in ("ipv4", "ipv6"))
    assert ClusterNetwork(families).fits([host]).status == "pass"


def test_a_dns_server_of_an_ip_version_that_is_off():
    hosts = read(hosts=[{"hostname": "w", "mac": A, "dns": "2001:db8::53"}])
    assert "w gets no IPv6 address with which to reach" in ClusterNetwork((4,)).fits(hosts).summary
    assert [ClusterNetwork(each).fits(hosts).status for each in ((4, 6), ())] == ["pass", "unknown"]


def test_hosts_keep_the_fingerprints_of_version_one_records():
    assert [fingerprint(host.entry((4,)))[:12] for host in read(hosts=LISTED)] == ["748d8b620f62", "125650cb5aff"]


@pytest.mark.parametrize(("routed", "node_ip", "leased"), [(False, None, ["192.0.2.9"]), (True, "192.0.2.5", [])])
def test_which_of_several_cards_has_the_nodes_address(routed, node_ip, leased):
    cards = [
        {"name": "storage", "ipv4": {"address": [{"ip": "198.51.100.5"}]}},
        {"name": "static", "ipv4": {"address": [{"ip": "192.0.2.5"}]}},
        {"name": "leased", "ipv4": {"enabled": "true", "dhcp": "yes"}},
    ]
    routes = [{"destination": "0.0.0.0/0", "next-hop-interface": "static"}] * routed
    [host] = read(
        hosts=[{"hostname": "w", "mac": A, "network_config": {"interfaces": cards, "routes": {"config": routes}}}]
    )
    assert (host.node_ip, ClusterNetwork((4,)).leased(host, node_at(0, "192.0.2.9"), [])) == (node_ip, leased)


def test_the_clusters_own_addresses_are_no_hosts():
    status = {
        "serviceNetwork": ["172.30.0.0/16"],
        "clusterNetwork": [{"cidr": "10.128.0.0/14"}],
        "platformStatus": {
            "type": "BareMetal",
            "baremetal": {"apiServerInternalIPs": ["192.0.2.2"], "ingressIPs": ["192.0.2.3"]},
        },
    }
    network = ClusterNetwork.read(SimpleNamespace(get=lambda *_: {"status": status}))
    node = node_at(
        0, "192.0.2.2", "192.0.2.3", "10.129.0.1", "172.30.0.1", "::ffff:192.0.2.2", "fe80::1", "no", "192.0.2.4"
    )
    assert network.leased(read(hosts=LISTED)[1], node, []) == ["192.0.2.4"]


def ago(minutes):
    return (datetime.now(UTC) - timedelta(minutes=minutes)).strftime("%Y-%m-%dT%H:%M:%SZ")


def node_at(minutes, *ips):
    status = {
        "conditions": [{"type": "Ready", "status": "True"}],
        "addresses": [{"type": "InternalIP", "address": each} for each in ips],
    }
    return {"metadata": {"creationTimestamp": ago(minutes)}, "status": status}


def filed(minutes, names=None, *, issued=False):
    """A request of worker-1, as the API server stores it."""
    groups = (
        ["system:nodes"]
        if names
        else ["system:serviceaccounts", "system:serviceaccounts:openshift-machine-config-operator"]
    )
    sender = {
        "username": "system:node:worker-1" if names else BOOTSTRAPPER,
        "groups": [*groups, "system:authenticated"],
    }
    status = {"conditions": [{"type": "Approved"}], "certificate": "x"} if issued else {}
    metadata = {"name": f"csr-{minutes}", "uid": "x", "creationTimestamp": ago(minutes)}
    return Csr({"metadata": metadata, "spec": request_spec("worker-1", names) | sender, "status": status})


OWN, FOREIGN = ["192.0.2.11"], ["192.0.2.11", "192.0.2.99"]


@pytest.mark.parametrize(
    ("age", "ips", "requests", "stage", "approvable", "impasse"),
    [
        pytest.param(30, OWN, [(20, OWN, True), (5, OWN, False)], "serving_csr", ["csr-5"], False, id="asks again"),
        pytest.param(30, OWN, [(20, OWN, False), (5, OWN, True)], "joined", [], False, id="gave up on the first"),
        pytest.param(30, FOREIGN, [(20, OWN, True)], "serving_csr", [], False, id="has not asked again yet"),
        pytest.param(30, FOREIGN, [(20, OWN, True), (5, FOREIGN, False)], "serving_csr", [], True, id="undeclared"),
        pytest.param(30, OWN, [(5, FOREIGN, False)], "serving_csr", [], False, id="an address has gone"),
        pytest.param(200, OWN, [(190, FOREIGN, False)], "joined", [], False, id="the issued one was cleaned up"),
        pytest.param(5, OWN, [(20, OWN, True), (10, OWN, False)], "serving_csr", [], False, id="an earlier node's"),
    ],
)
def test_a_node_with_several_serving_requests(age, ips, requests, stage, approvable, impasse):
    own = [filed(minutes, names, issued=issued) for minutes, names, issued in requests]
    arrival = JoinProgress(read(hosts=LISTED)[0], node_at(age, *ips), own, None, timedelta(hours=2))
    assert (arrival.stage()[0], [each.name for each in arrival.approvable()]) == (stage, approvable)
    assert arrival.at_impasse is impasse


@pytest.mark.parametrize(
    ("booted", "asked", "impasse"), [(200, 5, True), (200, 100, False), (60, 90, False), (None, 200, False)]
)
def test_no_first_request_can_be_approved_once_the_window_has_closed(booted, asked, impasse):
    arrival = JoinProgress(read(hosts=LISTED)[0], None, [filed(asked)], booted and ago(booted), timedelta(hours=2))
    assert (arrival.stage()[0], arrival.at_impasse) == ("client_csr", impasse)


def test_a_build_pod_whose_image_cannot_be_pulled():
    def pod(**waiting):
        return {"status": {"containerStatuses": [{"state": {"waiting": waiting}}]}}

    assert obstacle(pod(reason="ContainerCreating")) is None
    assert obstacle(pod(reason="ErrImagePull", message="manifest unknown")) == "ErrImagePull: manifest unknown"
