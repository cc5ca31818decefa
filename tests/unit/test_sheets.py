"""Sheets and nodes-config files as data-centre teams and other tools write them."""

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.host_options import HOST_OPTIONS
from ansible_collections.runbook.openshift.plugins.module_utils._add_nodes.hosts import (
    file_settings,
    read_hosts,
    sheet_of,
)
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import InputError

A, B, C = (f"52:54:00:00:00:0{number}" for number in (1, 2, 3))


@pytest.fixture
def options(tmp_path):
    def make(*lines, option="hosts_csv", **more):
        (tmp_path / "hosts").write_text("\n".join(lines))
        given = {option: str(tmp_path / "hosts"), **more}
        return ArgumentSpecValidator(HOST_OPTIONS).validate(given).validated_parameters

    return make


def warning(options):
    checks = list(sheet_of(options).checks())
    assert [(check.id, check.status) for check in checks] in ([], [("sheet_read", "warn")])
    return "".join(check.summary for check in checks)


@pytest.mark.parametrize(
    "title",
    ["Disk", "Boot disk", "OS disk", "Installation disk", "install_disk", "Root device hint", "rootDeviceHints"],
)
def test_each_title_for_the_disk(options, title):
    [host] = read_hosts(options(f"Host,MAC,{title}", f"w,{A},/dev/nvme0n1"))
    assert host.install_settings() == {"root_device": "deviceName=/dev/nvme0n1", "network": "DHCP"}


@pytest.mark.parametrize(
    ("titles", "cells", "network"),
    [
        (
            "IP,Netmask,Gateway IP,Secondary DNS,Primary DNS,VLAN tag",
            "192.0.2.5,255.255.255.0,192.0.2.1,192.0.2.54,192.0.2.53,100",
            "192.0.2.5/24 VLAN 100 gateway 192.0.2.1 DNS 192.0.2.53 192.0.2.54",
        ),
        ("Static IP,Gateway address", "192.0.2.5/24,192.0.2.1", "192.0.2.5/24 gateway 192.0.2.1"),
        ("IP,Subnet", "192.0.2.5,255.255.255.0", "192.0.2.5/24"),
        ("IP,Subnet", "192.0.2.5,192.0.2.0/25", "192.0.2.5/25"),
        ("IP,CIDR", "192.0.2.5,/24", "192.0.2.5/24"),
        ("CIDR", "192.0.2.5/24", "192.0.2.5/24"),
        ("IPv4,Prefix,IPv6,Prefix", "192.0.2.5,24,2001:db8::5,64", "192.0.2.5/24 2001:db8::5/64"),
        ("IPv6,Prefix,IP,Netmask", "2001:db8::5,64,192.0.2.5,255.255.0.0", "192.0.2.5/16 2001:db8::5/64"),
        ("IPv6,IP,Netmask", "2001:db8::5/64,192.0.2.5,24", "192.0.2.5/24 2001:db8::5/64"),
        ("nameservers", "192.0.2.53|192.0.2.54", "DHCP DNS 192.0.2.53 192.0.2.54"),
    ],
)
def test_the_network_columns(options, titles, cells, network):
    given = options(f"Host,MAC,{titles}", f"w,{A},{cells}")
    assert read_hosts(given)[0].install_settings()["network"] == network
    assert warning(given) == ""


def test_a_vendors_sheet_is_read_and_its_other_columns_are_named(options):
    given = options(
        "SERVICE_TAG,HOSTNAME,ADMIN_MAC,ADMIN_IP,BMC_MAC,BMC_IP,bmc_password,labels,Disk size,Empty",
        f"X1,w,{A},192.0.2.5,{B},198.51.100.5,hush,type=worker,960 GB,",
    )
    [host] = read_hosts(given)
    assert (host.macs, host.ips, host.boot) == ([A], ["192.0.2.5"], {"address": "198.51.100.5"})
    named = ", ".join(
        f"the column {each}" for each in ("SERVICE_TAG", "BMC_MAC", "bmc_password", "labels", "Disk size")
    )
    assert warning(given) == f"Of hosts_csv, this was not read: {named}."


def test_rows_that_are_no_workers_are_left_out_and_named(options):
    rows = [
        f"jump,Bastion,{A}",
        f"cp-1,control plane,{B}",
        f"w,Worker,{C}",
        "# a remark",
        "#old,worker,52:54:00:00:00:09",
    ]
    given = options("Host,Role,MAC", *rows)
    assert [host.name for host in read_hosts(given)] == ["w"]
    assert all(words in warning(given) for words in ("jump (its role is bastion)", "cp-1", "#old (it is a comment)"))


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["Host,MAC,Where", f"w,{A},/dev/sdb"], "column Where that seems to hold a disk"),
        (["Host,MAC,Storage IP", f"w,{A},198.51.100.5"], "an IP address"),
        (["Host,MAC,Second port", f"w,{A},{B.upper()}"], "a MAC address"),
        (["Host,MAC,labels", f"w,{A},type=cp"], "a role"),
        (["Host,MAC,Data VLAN", f"w,{A},100"], "a setting of the disk or the network"),
        (["Host,MAC,", f"w,{A},sdb"], "column number 3"),
        (["Host,MAC,VLAN,BMC,VLAN", f"w,{A},100,bmc,200"], "several columns could be the vlan"),
        (["Host,MAC,Model", f'a,{A},"', f'b,{B},"', f"c,{C},R750"], "row of a has swallowed the rows after it"),
        (["Host,MAC,Model", f'a,{A},"R650', f"b,{B},R650"], "a quote"),
        (["Host,MAC,Disk", f"w,{A},2 TB"], "'2 TB' is no device.*hosts_csv_ignore"),
        (["Host,MAC,Role", f"w,{A},master"], "has no worker.*its role is master"),
        (["No,Host,MAC", f"#12,w,{A}"], "could be a host or a comment"),
        ([f"a,{B}", "Host,MAC", f"w,{A}"], "above its row of titles"),
        (["Host,MAC,IP,Netmask", f'w,{A},"192.0.2.5 2001:db8::5",24'], "not clear which of"),
        (["Host,MAC,IP,Subnet", f"w,{A},192.0.2.5,198.51.100.0/24"], "does not fit"),
        (["Host,MAC,IP,Prefix", f"w,{A},192.0.2.5/25,24"], "does not fit"),
        (["Host,MAC,VLAN", f"w,{A},{'9' * 5000}"], "from 1 to 4094"),
    ],
)
def test_what_could_change_the_machine_its_disk_or_its_network_is_refused(options, lines, said):
    with pytest.raises(InputError, match=said):
        read_hosts(options(*lines))


def test_a_column_that_the_user_names_is_neither_read_nor_refused(options):
    given = options("Host,MAC,Storage IP,Disk", f"w,{A},198.51.100.5,2 TB", hosts_csv_ignore=["storage_ip", " DISK"])
    assert (read_hosts(given)[0].hints, warning(given)) == ({}, "")


def test_a_cell_may_list_its_macs_on_several_lines(options):
    assert read_hosts(options("Host,MAC", f'w,"{A}\n{B}"'))[0].macs == [A, B]


def config(options, *interfaces, more=""):
    host = f"- {{hostname: w, interfaces: [{{name: eno1, macAddress: '{A}'}}]{more},"
    network = f"   networkConfig: {{interfaces: [{', '.join(interfaces)}]}}}}"
    header = ["apiVersion: v1beta1", "kind: NodesConfig", "metadata: {name: factory}"]
    return options(*header, "hosts:", host, network, option="nodes_config")


def bond(port):
    return f"{{name: bond0, type: bond, link-aggregation: {{mode: active-backup, port: [eno1, {port}]}}}}"


@pytest.mark.parametrize(
    ("interface", "accepted"),
    [
        ("{name: eno2, type: ethernet}", True),
        ("{name: ens1f0, type: ethernet}", True),
        (f"{{name: data, type: ethernet, identifier: mac-address, mac-address: '{B}'}}", True),
        (bond("enp3s0"), True),
        ("{name: eth1, type: ethernet}", False),
        (f"{{name: data, type: ethernet, mac-address: '{B}'}}", False),
        (bond("eth1"), False),
    ],
)
def test_a_nodes_config_is_accepted_when_openshift_would(options, interface, accepted):
    given = config(options, "{name: eno1, type: ethernet}", interface)
    assert file_settings(given) == {}
    if accepted:
        assert read_hosts(given)[0].cards == {"eno1": A}
    else:
        with pytest.raises(InputError, match="that is not one of the host's"):
            read_hosts(given)


def test_a_key_of_the_whole_file_under_a_host(options):
    with pytest.raises(InputError, match=r"sshKey under a host\. Move that to the top"):
        read_hosts(config(options, more=", sshKey: ssh-ed25519 AAAA"))
